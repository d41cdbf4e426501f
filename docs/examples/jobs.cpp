#include <fstream>
#include <iostream>

#include <isokern/jobs.hpp>

int main() {
  namespace io = isokern::io;
  namespace jobs = isokern::jobs;
  std::ofstream("birds.csv") << "wing,bird\n9,wren\n10,wren\n11,wren\n52,crow\n55,crow\n58,crow\n";

  const isokern::Runtime runtime;
  io::CsvTable table("birds.csv");
  const io::Schema schema = io::schema_of(table);
  const auto data = io::dataset_of<double>(table, schema);
  jobs::FitSetup setup;
  setup.hidden = {4};
  auto saved = jobs::untrained_model(schema, data, setup);
  const jobs::FitReport report = jobs::fit_table(data, saved);

  const std::vector<double> found = jobs::predict_table(saved, {1, {50}});  // One row.
  std::cout << schema.labels[static_cast<std::size_t>(found[0])] << '\n';   // crow
  return report.training.accuracy == 1 ? 0 : 1;
}

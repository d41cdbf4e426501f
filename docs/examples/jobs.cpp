#include <fstream>
#include <iostream>

#include <isokern/jobs.hpp>

int main() {
  namespace io = isokern::io;
  namespace jobs = isokern::jobs;
  std::ofstream birds("birds.csv");
  birds << "wing,colour,bird\n";
  for (int n = 0; n < 10; ++n) birds << 9 + n << ",brown,wren\n" << 50 + n << ",black,crow\n";
  birds.close();
  std::ofstream("seen.csv") << "wing,colour\n52,black\n";

  const isokern::Runtime runtime;
  io::CsvTable table("birds.csv");
  const io::Schema schema = io::schema_of(table);
  const auto data = io::compact_dataset_of<double>(table, schema);
  auto saved = jobs::untrained_model(schema, data);
  const jobs::FitReport report = jobs::fit_table(data, saved);

  io::CsvTable seen("seen.csv");
  const std::vector<double> found = jobs::predict_table(saved, io::inputs_of<double>(seen, schema));
  std::cout << schema.labels[static_cast<std::size_t>(found[0])] << '\n';  // crow
  return report.training.accuracy == 1 ? 0 : 1;
}

#include "isokern/jobs/table.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "perf/peers/script_peer.hpp"

namespace isokern::perf {

/// From the table in host memory to the model and its report.
void run_fit_case(Bench& bench, const std::string& table) {
  io::CsvTable cells(table);
  const io::Schema schema = io::schema_of(cells);
  const auto data = io::compact_dataset_of<double>(cells, schema);
  jobs::Assessment out_of_fold;
  Case timed{"network.fit",
             Traffic::read,
             0,
             [] {},
             [&] {
               auto saved = jobs::untrained_model(schema, data);
               out_of_fold = jobs::fit_table(data, saved).validation.value_or(jobs::Assessment());
             },
             [&] { return out_of_fold.loss < out_of_fold.constant_loss; }};
  if (!on_gpu && !schema.labels.empty()) {
    timed.peer = "scikit-learn";
    timed.time_peer = [&] { return time_script_on("sklearn_fit.py", table); };
  }
  bench.run(timed);
}

}  // namespace isokern::perf

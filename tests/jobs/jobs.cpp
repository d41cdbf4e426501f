// The jobs as a program other than ours would call them. The tests of cli/ cover their results.
#include "isokern/jobs.hpp"

#include "tests/io/tables.hpp"

namespace test {
namespace {

namespace jobs = isokern::jobs;

TEST_CASE("a table is fitted, assessed and predicted for without any file", "[jobs]") {
  std::string bytes = "x,side\n";
  for (int row = 0; row < 20; ++row)
    bytes += std::to_string(row) + (row < 10 ? ",left\n" : ",right\n");
  io::CsvTable table = table_of(bytes);
  const io::Schema schema = io::schema_of(table);
  io::Dataset<double> data = io::dataset_of<double>(table, schema);
  auto saved = jobs::untrained_model(schema, data, {jobs::FitMethod::mbp, {{3}}});
  const jobs::FitReport report = jobs::fit_table(data, saved);
  CHECK(report.training.accuracy == 1);
  CHECK_FALSE(report.validation.has_value());
  CHECK(jobs::assess_table(saved, data).error == report.training.error);
  CHECK(jobs::predict_table(saved, {2, {2, 17}}) == std::vector<double>{0, 1});

  CHECK_THAT(error_of([&] {
               jobs::predict_table(saved, {3, {2, 17}});
             }),
             has("does not fit the schema"));
  CHECK_THAT(error_of([&] { jobs::predict_table({}, data); }), has("which columns it takes"));
  data.inputs[0] = 0.5;
  CHECK_THAT(error_of([&] { jobs::fit_table(data, saved); }), has("is not the data"));
}

TEST_CASE("an image in either order is smoothed and reported on", "[jobs]") {
  const io::HostArray image{std::vector<std::int16_t>{1, 4, 2, 5, 3, 6}, {2, 3}, true};
  jobs::SmoothRequest request{{1, 0.5, 0.5}};
  const jobs::SmoothedImage smoothed = jobs::smooth_image(image, request);
  CHECK(std::get<std::vector<float>>(smoothed.out.values) == std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK(smoothed.summary.flux_out == 21);
  request.mask = io::HostArray{std::vector<float>(6), {3, 2}};
  CHECK_THAT(error_of([&] { jobs::smooth_image(image, request); }),
             has("request.mask has shape 3 x 2"));
}

TEST_CASE("arrays that do not hold what they say are not compared", "[jobs]") {
  const io::HostArray good{std::vector<float>(4), {4}};
  CHECK(jobs::compare_arrays<float>(good, good).equal());
  for (const io::HostArray& bad :
       {io::HostArray{std::vector<float>(3), {4}}, io::HostArray{std::vector<double>(4), {4}}})
    CHECK_THAT(error_of([&] { jobs::compare_arrays<float>(good, bad); }),
               has("expected does not fill"));
}

}  // namespace
}  // namespace test

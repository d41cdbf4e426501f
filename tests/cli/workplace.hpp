#pragma once

#include "isokern/io/npy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {

using Words = std::vector<std::string>;

/// A launcher that runs a shell command, in which "$@" is the program.
inline std::string through(const std::string& command) { return "bash -c '" + command + "' bash"; }

/// Inputs for each command that writes, an old file under each name that they write, and calls that
/// replace those.
struct Workplace {
  ScratchFolder inputs;
  ScratchFolder outputs;
  std::vector<Words> writers;

  Workplace() {
    isokern::io::write_npy(inputs / "a.npy", {std::vector<float>(200 * 50, 1), {200, 50}});
    isokern::io::write_npy(inputs / "v.npy", {std::vector<float>{1}, {}});
    write_bytes(inputs / "t.csv", "1,a\n2,b\n");
    const Words gaussians{"--mean", inputs / "a.npy", "--variance", inputs / "v.npy"};
    writers = {
        {"index", outputs / "db"},
        {"search", outputs / "db", "-k", "100", "--ids", outputs / "ids.npy"},
        {"smooth", inputs / "a.npy", outputs / "out.npy", "--counts", "5", "--max-radius", "2"},
        {"train", inputs / "t.csv", outputs / "model", "--method", "mbp", "--hidden", "500",
         "--epochs", "1"}};
    for (const int n : {0, 1})
      writers[n].insert(writers[n].end(), gaussians.begin(), gaussians.end());
    for (Words& writer : writers) {
      REQUIRE(run_isokern(writer).status == 0);
      writer.emplace_back("--overwrite");
    }
  }

  std::string contents() const {
    std::string all = std::to_string(outputs.file_count());
    for (const char* name : {"db", "ids.npy", "out.npy", "model"})
      all += read_bytes(outputs / name);
    return all;
  }

  void check_all_fail(const std::string& launcher, const std::string& cause) const {
    const std::string before = contents();
    for (const Words& writer : writers) {
      CAPTURE(writer[0], cause);
      CHECK_THAT(refusal_of(writer, launcher), has(cause));
    }
    CHECK((contents() == before));
  }
};

}  // namespace test

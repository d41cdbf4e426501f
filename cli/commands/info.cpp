#include <iomanip>

#include "cli/commands/commands.hpp"
#include "cli/support/json.hpp"
#include "isokern/config.hpp"
#include "isokern/machine.hpp"

namespace isokern::cli {

ExitStatus run_info(bool json) {
  const Runtime runtime;
  const Machine found = machine();
  const Json info{{"version", ISOKERN_VERSION},       {"backend", found.backend},
                  {"device", found.device},           {"threads", found.threads},
                  {"kokkos", found.kokkos},           {"blas", found.blas},
                  {"fits", ISOKERN_HAS_FITS == 1},    {"png", ISOKERN_HAS_PNG == 1},
                  {"mpi", ISOKERN_HAS_MPI == 1},      {"wcs", ISOKERN_HAS_WCS == 1},
                  {"portable", ISOKERN_PORTABLE == 1}};
  if (json) {
    print_json(info);
    return done;
  }
  constexpr int key_width = 9;
  for (const auto& [key, value] : info.items()) {
    std::cout << std::left << std::setw(key_width) << key
              << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
  }
  return done;
}

}  // namespace isokern::cli

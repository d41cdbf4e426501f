#define CATCH_CONFIG_RUNNER
#if ISOKERN_CATCH2_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#include <catch2/catch.hpp>
#endif

int run_catch_session(int argc, char** argv) { return Catch::Session().run(argc, argv); }

#include "isokern/mpi/together.hpp"

#include <new>
#include <string>

namespace isokern::mpi {

void together(MPI_Comm communicator, const std::function<void()>& work) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &ranks);
  int first_failed = rank;
  std::string message = "an unknown exception";
  std::string argument;
  ErrorKind kind = ErrorKind::argument;
  try {
    work();
    first_failed = ranks;
  } catch (const Error& error) {
    message = error.what();
    argument = error.argument();
    kind = error.kind();
  } catch (const std::bad_alloc&) {
    message = "out of memory";
    kind = ErrorKind::memory;
  } catch (const std::exception& error) {
    message = error.what();
  } catch (...) {
    first_failed = rank;
  }
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, communicator);
  if (first_failed == ranks) return;
  for (std::string* text : {&message, &argument}) {
    auto length = static_cast<int>(text->size());
    MPI_Bcast(&length, 1, MPI_INT, first_failed, communicator);
    text->resize(length);
    MPI_Bcast(text->data(), length, MPI_CHAR, first_failed, communicator);
  }
  MPI_Bcast(&kind, sizeof(kind), MPI_BYTE, first_failed, communicator);
  if (ranks > 1) message += " (on rank " + std::to_string(first_failed) + ")";
  if (argument.empty()) throw Error(kind, message);
  const std::size_t end_of_function = message.find(": " + argument);
  throw Error(message.substr(0, end_of_function), argument,
              message.substr(end_of_function + 2 + argument.size()), kind);
}

}  // namespace isokern::mpi

// Lets the ranks see cheaply whether they were given the same arguments.
#pragma once

#include <vector>

#include "core/src/common/random.hpp"
#include "core/src/search/parameters.hpp"
#include "isokern/index_base.hpp"
#include "isokern/mpi/together.hpp"

namespace isokern::detail::search {

inline bool all_agree(MPI_Comm communicator, const std::vector<std::uint64_t>& own) {
  std::vector<std::uint64_t> first = own;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_UINT64_T, 0, communicator);
  int agrees = first == own ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &agrees, 1, MPI_INT, MPI_MIN, communicator);
  return agrees != 0;
}

template <class T>
struct QueryBits {
  Batch<T> queries;

  ISOKERN_INLINE std::uint64_t operator[](std::int64_t at) const {
    using Bits = backend::BitsOf<T>;
    const auto query =
        Moments<T>::at(queries, at / queries.centres.columns, at % queries.centres.columns);
    return random_bits(backend::bit_cast<Bits>(query.mean),
                       backend::bit_cast<Bits>(query.variance));
  }
};

struct FlagBits {
  Matrix<const std::uint8_t> flags;

  ISOKERN_INLINE std::uint64_t operator[](std::int64_t id) const {
    return flags(id, 0) != 0 ? 1 : 0;
  }
};

template <class Sequence>
struct Fingerprint {
  struct Result {
    std::uint64_t bits = 0;

    ISOKERN_INLINE void join(const Result& other) { bits += other.bits; }
  };
  Sequence sequence;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Result sum;
    for (std::int64_t at = share.first; at < share.last; at += share.step)
      sum.bits += random_bits(at, sequence[at]);
    return sum;
  }
};

template <class Space, class Sequence>
std::uint64_t fingerprint(const Space& exec, std::int64_t count, const Sequence& sequence) {
  return backend::ordered_reduce(exec, "isokern::search::fingerprint", count, sizeof(float),
                                 Fingerprint<Sequence>{sequence})
      .bits;
}

/// Of all that a search was asked, but for k or its threshold.
template <class Space, class T>
std::vector<std::uint64_t> fingerprints(const Space& exec, const Batch<T>& queries,
                                        const Request& request) {
  const auto flags = request.allowed.value_or(Matrix<const std::uint8_t>{});
  const auto list = request.allowed_ids.value_or(Matrix<const std::int64_t>{});
  return {fingerprint(exec, queries.centres.rows * queries.centres.columns, QueryBits<T>{queries}),
          fingerprint(exec, flags.rows, FlagBits{flags}),
          fingerprint(exec, list.rows, Ids{list.data, list.rows, list.row_stride}),
          static_cast<std::uint64_t>(request.score),
          static_cast<std::uint64_t>(queries.variances),
          request.allowed.has_value(),
          request.allowed_ids.has_value()};
}

}  // namespace isokern::detail::search

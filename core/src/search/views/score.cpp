#include <string>

#include "core/src/common/borrowed_workspace.hpp"
#include "core/src/common/call.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/search/parameters.hpp"
#include "core/src/search/views/squares.hpp"

namespace isokern::detail::search {
namespace {

template <class Space, class T>
struct Prepare {
  static constexpr int threads = backend::Tuning<Space>::warp_size;
  Scorer<T> scorer;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, std::int64_t rank) const {
    scorer.template prepare<threads>(team, static_cast<int>(rank));
  }
};

template <class Space, class T>
void sum_squares(const Space& exec, const Scorer<T>& scorer) {
  constexpr const char* label = "isokern::search::sum_squares";
  const Matrix<const T>& centres = scorer.items.centres;
  if (centres.is_column_major()) {
    using Kernel = SumDownColumns<Space, T>;
    const bool is_wide = centres.row_stride == 1 &&
                         backend::allows_wide_access<Space>(centres.data, centres.column_stride);
    backend::for_each_team(exec, label, backend::divide_up(centres.rows, Kernel::team_rows),
                           Kernel{scorer, is_wide});
  } else {
    const bool is_wide = centres.column_stride == 1 && scorer.query.stride == 1 &&
                         backend::allows_wide_access<Space>(centres.data, centres.row_stride) &&
                         backend::allows_wide_access<Space>(scorer.query.data);
    using Kernel = SumAlongRows<Space, T>;
    backend::for_each_team(exec, label, backend::divide_up(centres.rows, Kernel::team_rows),
                           Kernel{scorer, is_wide});
  }
}

/// Copies the staged scores out unless a row was invalid, and returns that row.
template <class Space, class T>
struct Deliver {
  using Result = First;
  static constexpr int registers = 128;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int packs_at_once = 4;
  Staging<T> staging;
  Vector<T> scores;
  bool is_wide;

  ISOKERN_INLINE First operator()(backend::Share share) const {
    if (*staging.first_invalid_row != no_row) return {*staging.first_invalid_row};
    const std::int64_t whole = is_wide ? backend::min(share.last, scores.size / lanes) : 0;
    std::int64_t pack = share.first;
    for (; pack + (packs_at_once - 1) * share.step < whole; pack += packs_at_once * share.step) {
      backend::Pack<T, lanes> read[packs_at_once];
      for (int i = 0; i < packs_at_once; ++i)
        read[i] = backend::load_wide<lanes>(staging.scores.data + (pack + i * share.step) * lanes);
      for (int i = 0; i < packs_at_once; ++i)
        backend::store_wide(scores.data + (pack + i * share.step) * lanes, read[i]);
    }
    for (; pack < share.last; pack += share.step) {
      const std::int64_t left = scores.size - pack * lanes;
      backend::store_some(scores.data, pack * lanes * scores.stride, scores.stride, left,
                          backend::load_some<lanes>(staging.scores.data, pack * lanes, 1, left));
    }
    return {};
  }
};

template <class Space, class T>
First deliver(const Space& exec, const Staging<T>& staging, const Vector<T>& scores) {
  using Kernel = Deliver<Space, T>;
  const bool is_wide = scores.stride == 1 && backend::allows_wide_access<Space>(scores.data);
  return backend::ordered_reduce(exec, "isokern::search::deliver",
                                 backend::divide_up(scores.size, Kernel::lanes),
                                 Kernel::lanes * sizeof(T), Kernel{staging, scores, is_wide});
}

template <class T, class Space>
Staging<T> staging_in(BorrowedWorkspace<Space>& workspace, std::int64_t items) {
  // Its two numbers take a whole cache line, so that the scores start on one.
  constexpr int header = 128 / sizeof(T);
  T* first = workspace.template reserve<T>(header + items);
  return {reinterpret_cast<long long*>(first), reinterpret_cast<double*>(first) + 1,
          Vector<T>{first + header, items, 1}};
}

}  // namespace

template <class Space, class T>
void score(const Space& exec, const Batch<T>& items, const Query<T>& query, const Vector<T>& scores,
           ScoreOptions options, Workspace<Space>* workspace) {
  const Call call("score");
  const std::int64_t size = items.centres.rows;
  const bool is_natural = query.form == Form::natural;
  const char* centre_name = is_natural ? "query_b" : "query_mean";
  const Argument query_centre(centre_name, query.centre);
  const Argument out("scores", scores);
  const Parameters<Space, T> parameters{exec, call, items, Role::items};
  parameters.check_shapes(items.centres.columns, Arguments{out});
  call.check_extents(query_centre, items.centres.columns, "the items' dimension");
  call.check_extents(out, size, "one for each item");
  call.check_separate(Arguments{out}, Arguments{query_centre});
  check_score(call, options.score);
  if (!is_valid_spread(query.form, query.spread)) {
    call.fail(is_natural ? "query_a" : "query_variance", "is " + to_text(query.spread),
              valid_spread_text(query.form));
  }

  // Trusted scores go straight out, and then only the posterior has anything to prepare.
  const bool is_checked = !options.trust_parameters;
  const bool prepares = is_checked || options.score == Score::posterior;
  BorrowedWorkspace<Space> scratch(exec, workspace);
  Staging<T> staging = prepares ? staging_in<T>(scratch, is_checked ? size : 0) : Staging<T>{};
  if (!is_checked) staging = {nullptr, staging.query_square, scores};
  const Scorer<T> scorer(items, query, options.score, staging);
  if (prepares)
    backend::for_each(exec, "isokern::search::prepare", Prepare<Space, T>::threads,
                      Prepare<Space, T>{scorer});
  sum_squares(exec, scorer);
  if (!is_checked) return;

  const First invalid = deliver(exec, staging, scores);

  // A query that is not finite spoils every row.
  if (invalid.found() || size == 0)
    parameters.check_finite(centre_name + std::string("("), query.centre);
  if (invalid.found()) parameters.fail_at(invalid.position);
}

#define ISOKERN_INSTANTIATE(Space, T)                                                   \
  template void score(const Space&, const Batch<T>&, const Query<T>&, const Vector<T>&, \
                      ScoreOptions, Workspace<Space>*);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

#include "isokern/layout.hpp"

#include <cstring>

#include "python/src/bindings.hpp"
#include "python/src/call.hpp"

namespace isokern::python {
namespace {

/// Calls job(call, T{}) for the type of `values`.
template <class Array, class Job>
void on_reals(const Array& values, const Job& job) {
  Call::run({static_cast<double>(values.size())},
            [&](Call& call) { with_real(values.dtype(), [&](auto type) { job(call, type); }); });
}

template <class Action>
void with_indices(Call& call, const Input& indices, const Action& action) {
  with_one_of<std::int32_t, std::int64_t>(
      indices.dtype(), [&](auto type) { action(call.read<decltype(type), 1>(indices)); });
}

/// Calls job(call, T{}, indices) for the type of `target`, which may be any.
template <class Job>
void on_fields(const Input& indices, const Output& target, const Job& job) {
  const std::size_t row = target.size() / std::max<std::size_t>(target.shape(0), 1);
  Call::run({4.0 * static_cast<double>(indices.size() * row)}, [&](Call& call) {
    with_number(target.dtype(), [&](auto type) {
      with_indices(call, indices, [&](const auto& listed) { job(call, type, listed); });
    });
  });
}

/// Calls sum(workspace), for a sum that leaves its result in an array.
template <class Sum>
void with_workspace(const Sum& sum) {
  Workspace<> own;
  sum(backend::workspace() != nullptr ? *backend::workspace() : own);
}

template <class T>
auto scalar_in(Call& call, const Output& result) {
  return Kokkos::View<T, ExecutionSpace::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
      call.write<T, 1>(result).data());
}

void sum_into(const Input& values, const Output& result) {
  on_reals(values, [&](Call& call, auto type) {
    using T = decltype(type);
    with_workspace([&](Workspace<>& workspace) {
      sum(backend::exec(), call.read<T, any_rank>(values), scalar_in<T>(call, result), workspace);
    });
  });
}

void dot_into(const Input& a, const Input& b, const Output& result) {
  on_reals(a, [&](Call& call, auto type) {
    using T = decltype(type);
    with_workspace([&](Workspace<>& workspace) {
      dot(backend::exec(), call.read<T, any_rank>(a), call.read<T, any_rank>(b),
          scalar_in<T>(call, result), workspace);
    });
  });
}

void norm_into(const Input& values, const Output& result) {
  on_reals(values, [&](Call& call, auto type) {
    using T = decltype(type);
    with_workspace([&](Workspace<>& workspace) {
      norm(backend::exec(), call.read<T, any_rank>(values), scalar_in<T>(call, result), workspace);
    });
  });
}

void component_sums_into(const Input& points, const Output& results) {
  on_reals(points, [&](Call& call, auto type) {
    using T = decltype(type);
    with_workspace([&](Workspace<>& workspace) {
      component_sums(backend::exec(), call.read<T, 2>(points), call.write<T, 1>(results),
                     workspace);
    });
  });
}

void scatter_add_to(const Output& target, const Input& indices, const Input& source) {
  on_reals(source, [&](Call& call, auto type) {
    using T = decltype(type);
    with_indices(call, indices, [&](const auto& listed) {
      scatter_add(backend::exec(), call.read<T, 2>(source), listed, call.update<T, 2>(target), {},
                  backend::workspace());
    });
  });
}

void normalize_into(bool by_square, const Input& points, const Output& target) {
  on_reals(points, [&](Call& call, auto type) {
    using T = decltype(type);
    normalize(backend::exec(), call.read<T, 2>(points), call.write<T, 2>(target),
              {by_square ? Divisor::squared_length : Divisor::length});
  });
}

void convert_into(const Input& points, const Output& target) {
  on_reals(points, [&](Call& call, auto from) {
    with_real(target.dtype(), [&](auto to) {
      convert(backend::exec(), call.read<decltype(from), 2>(points),
              call.write<decltype(to), 2>(target));
    });
  });
}

void gather_into(const Input& source, const Input& indices, const Output& target) {
  on_fields(indices, target, [&](Call& call, auto type, const auto& listed) {
    using T = decltype(type);
    gather(backend::exec(), call.read<T, any_rank>(source), listed,
           call.write<T, any_rank>(target));
  });
}

void scatter_to(const Output& target, const Input& indices, const Input& source) {
  on_fields(indices, target, [&](Call& call, auto type, const auto& listed) {
    using T = decltype(type);
    scatter(backend::exec(), call.read<T, any_rank>(source), listed,
            call.update<T, any_rank>(target), {}, backend::workspace());
  });
}

void fill_at(const nb::bytes& value, const Output& target, const Input& indices) {
  const std::string bytes(value.c_str(), value.size());
  on_fields(indices, target, [&](Call& call, auto element, const auto& listed) {
    std::memcpy(&element, bytes.data(), std::min(sizeof(element), bytes.size()));
    fill(backend::exec(), element, listed, call.update<decltype(element), any_rank>(target));
  });
}

}  // namespace

void bind_layout(nb::module_& module) {
  module.def("sum", sum_into);
  module.def("dot", dot_into);
  module.def("norm", norm_into);
  module.def("component_sums", component_sums_into);
  module.def("scatter_add", scatter_add_to);
  module.def("normalize", normalize_into);
  module.def("convert", convert_into);
  module.def("gather", gather_into);
  module.def("scatter", scatter_to);
  module.def("fill", fill_at);
}

}  // namespace isokern::python

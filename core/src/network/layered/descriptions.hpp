// The stages and the encodings of networks in device memory, once for each different topology.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/network/layered/stages.hpp"

namespace isokern::detail::network {

template <class Space>
class Descriptions {
 public:
  Descriptions() = default;

  Descriptions(const Space& exec, const std::vector<const Plan*>& plans) {
    std::vector<const Plan*> different;
    std::vector<Stage> stages;
    std::vector<Feature> features;
    std::vector<Embedding> embeddings;
    const auto append = [](auto& all, const auto& more) {
      all.insert(all.end(), more.begin(), more.end());
      return all.size() - more.size();
    };
    for (const Plan* plan : plans) {
      const auto known = std::find_if(different.begin(), different.end(),
                                      [&](const Plan* other) { return *other == *plan; });
      kind_of_.push_back(known - different.begin());
      if (known != different.end()) continue;
      different.push_back(plan);
      const Encoding& encoding = plan->topology().encoding;
      places_.push_back(
          {append(stages, kinds_.emplace_back(*plan).list), append(features, encoding.features),
           append(embeddings, encoding.embeddings), static_cast<int>(encoding.embeddings.size())});
    }
    stages_ = unplaced<Stage>(1, static_cast<std::int64_t>(stages.size()));
    features_ = unplaced<Feature>(1, static_cast<std::int64_t>(features.size()));
    embeddings_ = unplaced<Embedding>(1, static_cast<std::int64_t>(embeddings.size()));
    divide_workspace(exec, memory_, stages_, features_, embeddings_);
    backend::Transfer<Space>::to_device(exec, stages_.data, stages);
    backend::Transfer<Space>::to_device(exec, features_.data, features);
    backend::Transfer<Space>::to_device(exec, embeddings_.data, embeddings);
  }

  std::size_t bytes() const { return memory_.bytes(); }
  const std::vector<Stages>& kinds() const { return kinds_; }
  const Stages& stages(std::size_t which) const { return kinds_[kind_of_[which]]; }

  template <class T>
  void describe(std::size_t which, LayeredNetwork<T>& network) const {
    const Places& places = places_[kind_of_[which]];
    network.stages = stages_.data + places.stages;
    network.stage_count = static_cast<int>(stages(which).list.size());
    network.features = features_.data + places.features;
    network.embeddings = embeddings_.data + places.embeddings;
    network.embedding_count = places.embedding_count;
    network.embedded_categories = stages(which).categories;
  }

 private:
  struct Places {
    std::size_t stages;
    std::size_t features;
    std::size_t embeddings;
    int embedding_count;
  };

  std::vector<Stages> kinds_;
  std::vector<Places> places_;
  std::vector<std::size_t> kind_of_;
  Workspace<Space> memory_;
  Matrix<Stage> stages_;
  Matrix<Feature> features_;
  Matrix<Embedding> embeddings_;
};

}  // namespace isokern::detail::network

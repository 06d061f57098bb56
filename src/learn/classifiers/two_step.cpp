#include "learn/classifiers/two_step.hpp"

#include <algorithm>
#include <format>

#include "core/argmax.hpp"
#include "core/parallel.hpp"
#include "learn/classifiers/label_mode.hpp"
#include "learn/exemplars.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

/// Mixes in the smallest one-hot weight that makes `target` strictly the most probable class.
void promote_class(std::span<float> probabilities, std::size_t target) {
  constexpr float margin = 1e-3F;
  float max_other = 0;
  for (std::size_t label = 0; label < probabilities.size(); ++label) {
    if (label != target) max_other = std::max(max_other, probabilities[label]);
  }
  const float gap = max_other - probabilities[target];
  if (gap < 0) return;
  const float fraction = (gap + margin) / (gap + 1);
  for (float& probability : probabilities) probability *= 1 - fraction;
  probabilities[target] += fraction;
}

/// Maps each class through `label_map`. Drops classes mapped to `count` or above, and rows without a class.
TrainingSet relabel_rows(const TrainingSet& training, const Indices& label_map, std::size_t count) {
  Labels labels{count, {}, training.labels.multi_label, {}};
  Indices indices;
  for (std::size_t row = 0; row < training.rows.size(); ++row) {
    Indices classes = select_items(label_map, training.labels.row_classes[row]);
    std::erase_if(classes, [&](std::size_t label) { return label >= count; });
    if (classes.empty()) continue;
    std::ranges::sort(classes);
    classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
    labels.row_classes.push_back(std::move(classes));
    indices.push_back(row);
  }
  return {select_items(training.rows, indices), std::move(labels), select_items(training.groups, indices),
          training.seed, training.reporter};
}

class TwoStepClassifier final : public Classifier, public ExemplarClassifier {
 public:
  TwoStepClassifier(std::size_t class_count, LabelMode label_mode, FittedClassifier parent_classifier,
                    std::vector<HierarchyNode> nodes)
      : class_count_(class_count),
        label_mode_(label_mode),
        parent_classifier_(std::move(parent_classifier)),
        nodes_(std::move(nodes)) {}

  [[nodiscard]] Matrix predict(const Rows& rows) const override {
    const Matrix parent_probabilities = parent_classifier_->predict(rows);
    Reader::expect_equal("the parent class count", parent_probabilities.columns(), nodes_.size());
    Matrix probabilities(rows.size(), class_count_);
    for (std::size_t parent = 0; parent < nodes_.size(); ++parent) {
      const auto& [children, classifier] = nodes_[parent];
      if (children.empty()) continue;
      const Matrix child_probabilities =
          classifier ? classifier->predict(rows) : Matrix(rows.size(), 1, Vector(rows.size(), 1));
      Reader::expect_equal("the child class count", child_probabilities.columns(), children.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t child = 0; child < children.size(); ++child) {
          probabilities(i, children[child]) = parent_probabilities(i, parent) * child_probabilities(i, child);
        }
      }
    }
    for (std::size_t i = 0; i < rows.size() && label_mode_ == LabelMode::single_label; ++i) {
      const Indices& children = nodes_[argmax(parent_probabilities.row(i))].children;
      if (children.empty()) continue;
      promote_class(probabilities.row(i), std::ranges::max(children, {}, [&](std::size_t label) {
                      return probabilities(i, label);
                    }));
    }
    return probabilities;
  }

  [[nodiscard]] Indices get_exemplar_indices(const TrainingSet& training) const override {
    return learn::get_exemplar_indices(*parent_classifier_,
                                       relabel_rows(training, training.labels.parents, nodes_.size()));
  }

  [[nodiscard]] std::vector<Neighbor> find_nearest(const Row& row, std::size_t count) const override {
    return find_nearest_exemplars(*parent_classifier_, row, count);
  }

  [[nodiscard]] std::vector<HierarchyNode> get_nodes() const {
    std::vector<HierarchyNode> result{{{}, parent_classifier_}};
    for (const HierarchyNode& node : nodes_) {
      if (node.classifier) result.push_back(node);
    }
    return result;
  }

  [[nodiscard]] std::string_view type() const override { return "two-step"; }

  void save(Writer& writer) const override {
    writer.write(class_count_);
    writer.write(label_mode_);
    save_step(writer, *parent_classifier_);
    writer.write(nodes_.size());
    for (const auto& [children, classifier] : nodes_) {
      writer.write(children);
      if (classifier) save_step(writer, *classifier);
    }
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override {
    DisplayNames parents{names.columns, {}};
    std::vector<std::string> second_steps;
    for (const auto& [children, classifier] : nodes_) {
      DisplayNames child_names{names.columns, {}};
      std::string list;
      for (const std::size_t label : children) {
        child_names.classes.push_back(get_class_name(names, label));
        list += (list.empty() ? "" : ", ") + child_names.classes.back();
      }
      parents.classes.push_back("{" + list + "}");
      if (!classifier) continue;
      second_steps.push_back("  Within " + parents.classes.back() + ":");
      append_indented(second_steps, classifier->describe(child_names));
    }
    std::vector<std::string> lines{
        std::format("Two steps: one of {} parents, then a class within it", nodes_.size()),
        "  Among parents:"};
    append_indented(lines, parent_classifier_->describe(parents));
    lines.append_range(second_steps);
    return lines;
  }

 private:
  std::size_t class_count_;
  LabelMode label_mode_;
  FittedClassifier parent_classifier_;
  std::vector<HierarchyNode> nodes_;
};

FittedClassifier fit_two_step(const TrainingSet& training, const Estimator& estimator) {
  const Labels& labels = training.labels;
  if (labels.parents.empty()) return estimator.fit(training);
  std::vector<HierarchyNode> nodes(std::ranges::max(labels.parents) + 1);
  for (const std::size_t label : find_present_classes(labels))
    nodes[labels.parents[label]].children.push_back(label);
  parallel_for(nodes.size(), [&](std::size_t parent) {
    const Indices& children = nodes[parent].children;
    if (children.size() < 2) return;
    Indices label_map(labels.class_count, children.size());
    for (std::size_t child = 0; child < children.size(); ++child) label_map[children[child]] = child;
    nodes[parent].classifier = estimator.fit(relabel_rows(training, label_map, children.size()));
  });
  FittedClassifier parent_classifier = estimator.fit(relabel_rows(training, labels.parents, nodes.size()));
  return std::make_shared<const TwoStepClassifier>(labels.class_count, get_label_mode(labels),
                                                   std::move(parent_classifier), std::move(nodes));
}

}  // namespace

Estimator make_two_step(Estimator estimator) {
  estimator.fit = std::bind(fit_two_step, std::placeholders::_1, estimator);
  return estimator;
}

std::vector<HierarchyNode> get_hierarchy_nodes(const FittedClassifier& classifier) {
  if (const auto* two_step_classifier = dynamic_cast<const TwoStepClassifier*>(classifier.get()))
    return two_step_classifier->get_nodes();
  return std::vector(1, HierarchyNode{.children = {}, .classifier = classifier});
}

FittedClassifier load_two_step(Reader& reader) {
  const auto class_count = read_class_count(reader);
  const auto label_mode = read_label_mode(reader);
  FittedClassifier parent_classifier = load_classifier(reader);
  std::vector<HierarchyNode> nodes;
  for (auto count = reader.read<std::size_t>(); count > 0; --count) {
    Indices children = read_classes(reader, class_count);
    FittedClassifier classifier = children.size() > 1 ? load_classifier(reader) : nullptr;
    nodes.push_back({std::move(children), std::move(classifier)});
  }
  Reader::expect_at_least("the parent class count", nodes.size(), 1);
  return std::make_shared<const TwoStepClassifier>(class_count, label_mode, std::move(parent_classifier),
                                                   std::move(nodes));
}

}  // namespace genrekit::learn

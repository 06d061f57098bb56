#include "core/text.hpp"
#include "features/sets/precision.hpp"
#include "learn/network/network.hpp"
#include "model/methods/registry.hpp"
#include "storage/cache.hpp"

namespace genrekit::model {
namespace {

using neural::Architecture;

struct NetworkMethod {
  const char* name;
  Architecture architecture;
  const char* summary;
  double rate;
};

constexpr std::array network_methods{
    NetworkMethod{"lenet5", Architecture::lenet5, "LeNet-5 on segments of MFCCs", 2e-3},
    NetworkMethod{"alexnet", Architecture::alexnet, "AlexNet on segments of MFCCs", 2e-4},
    NetworkMethod{"vgg", Architecture::vgg, "VGG-16 on segments of MFCCs", 1e-4},
    NetworkMethod{"resnet50", Architecture::resnet50, "ResNet-50 on segments of MFCCs", 1e-3},
    NetworkMethod{"lstm-cnn", Architecture::lstm_cnn, "Two convolutions and an LSTM on segments of MFCCs",
                  2e-3}};

features::Option make_schedule_option() {
  return features::Option::make_choice("schedule", {"cosine", "constant"}, "How the learning rate changes");
}

std::set<learn::Augmentation> parse_augmentations(const std::string& list) {
  const features::Option option =
      features::Option::make_choice("augment", {"shift", "colour", "mask", "mix"}, "");
  std::set<learn::Augmentation> kinds;
  if (list == "none") return kinds;
  for (const std::string& token : split(list, ',')) {
    kinds.insert(features::get_enum_choice<learn::Augmentation>(
        features::Options({option}, {{option.name, token}}), option));
  }
  return kinds;
}

features::OptionList make_network_options(const NetworkMethod& method) {
  const learn::NetworkSettings defaults;
  return {features::Option::make_integer("epochs", defaults.epochs, {1, 10000},
                                         "Passes over the tracks, at most"),
          features::Option::make_number("learning-rate", method.rate, {1e-8, 1e8}, "Adam's largest step"),
          make_schedule_option(),
          features::Option::make_number("weight-decay", defaults.weight_decay, {0, 10}, "As in AdamW"),
          features::Option::make_integer("batch", defaults.batch_size, {2, 1024}, "Segments in a step"),
          features::Option::make_integer("segments", defaults.segments, {1, 1000},
                                         "Segments from each track in an epoch"),
          features::Option::make_integer("frames", defaults.frames, {8, 1300},
                                         "The length of a segment; 43 are a second"),
          features::Option::make_text("augment", "shift,colour",
                                      "none, or any of shift, colour, mask and mix, with commas"),
          features::Option::make_number("held-out", defaults.validation_fraction, {0, 0.5},
                                        "The share of tracks that choose the best epoch"),
          features::Option::make_integer("patience", defaults.patience, {1, 10000},
                                         "Stop after this many clearly worse epochs in a row"),
          features::Option::make_number("checkpoint-seconds", defaults.checkpoint_interval.value, {0, 1e9},
                                        "The least time between checkpoints"),
          features::make_precision_option()};
}

MethodComponents make_network_components(Architecture architecture, const features::Options& options) {
  return {{"network-input"},
          learn::make_network({.architecture = architecture,
                               .precision = features::get_enum_choice<neural::Precision>(
                                   options, features::make_precision_option()),
                               .frames = options.get_integer("frames"),
                               .segments = options.get_integer("segments"),
                               .epochs = options.get_integer("epochs"),
                               .batch_size = options.get_integer("batch"),
                               .learning_rate = options.get_number("learning-rate"),
                               .schedule = features::get_enum_choice<learn::LearningRateSchedule>(
                                   options, make_schedule_option()),
                               .weight_decay = options.get_number("weight-decay"),
                               .augmentations = parse_augmentations(options.get_text("augment")),
                               .validation_fraction = options.get_number("held-out"),
                               .patience = options.get_integer("patience"),
                               .checkpoint_directory = storage::get_default_cache_directory() / "checkpoints",
                               .checkpoint_interval = Seconds(options.get_number("checkpoint-seconds"))})};
}

}  // namespace

void add_network_methods(std::vector<Method>& methods) {
  for (const NetworkMethod& method : network_methods) {
    methods.push_back({method.name,
                       {features::Modality::audio},
                       method.summary,
                       make_network_options(method),
                       [&method](const features::Options& options) {
                         return make_network_components(method.architecture, options);
                       }});
  }
}

}  // namespace genrekit::model

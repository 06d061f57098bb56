#include "features/encoder/pretrained.hpp"

#include <nlohmann/json.hpp>

#include "core/hash.hpp"
#include "core/neural_module.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "features/encoder/safetensors.hpp"

namespace genrekit::features {
namespace {

constexpr const char* weights_name = "model.safetensors";
constexpr const char* configuration_name = "config.json";
constexpr std::size_t identity_digits = 8;

struct PinnedEncoder {
  std::string_view repository;
  const char* commit;
  const char* checksum;
  std::size_t width;
  std::size_t layers;
};

constexpr std::array pinned_encoders{
    PinnedEncoder{"openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
                  "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395", 384, 4},
    PinnedEncoder{"openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb",
                  "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b", 512, 6},
    PinnedEncoder{"openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d",
                  "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b", 768, 12}};

neural::EncoderConfig make_whisper_config(const PinnedEncoder& whisper) {
  return {.architecture = "whisper",
          .bands = 80,
          .width = whisper.width,
          .inner_width = 4 * whisper.width,
          .heads = whisper.width / 64,
          .positions = 1500,
          .layers = whisper.layers};
}

neural::EncoderConfig parse_encoder_config(const nlohmann::json& configuration) {
  const std::string type = configuration.at("model_type");
  if (type != "whisper") throw Error("model_type is '{}', expected 'whisper'", type);
  if (const std::string activation = configuration.value("activation_function", "gelu"); activation != "gelu")
    throw Error("activation_function is '{}', expected 'gelu'", activation);
  const auto read_size = [&](const char* key, std::size_t max_value) {
    const std::size_t value = configuration.at(key);
    if (value == 0 || value > max_value) throw Error("{} is {}, expected 1 to {}", key, value, max_value);
    return value;
  };
  neural::EncoderConfig config{.architecture = type,
                               .bands = read_size("num_mel_bins", 256),
                               .width = read_size("d_model", 4096),
                               .inner_width = read_size("encoder_ffn_dim", 16384),
                               .heads = read_size("encoder_attention_heads", 256),
                               .positions = read_size("max_source_positions", 65536),
                               .layers = read_size("encoder_layers", 64)};
  if (config.width % config.heads != 0)
    throw Error("d_model is {}, expected a multiple of encoder_attention_heads ({})", config.width,
                config.heads);
  return config;
}

/// Runs `work`, and prefixes its error messages with `path`.
template <class Work>
auto run_with_path_in_errors(const Path& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  } catch (const nlohmann::json::exception& error) {
    throw Error("{}: invalid encoder configuration: {}", path.string(), error.what());
  }
}

neural::EncoderConfig read_encoder_config(const Path& path) {
  constexpr std::size_t max_bytes = 1 << 20;
  return run_with_path_in_errors(
      path, [&] { return parse_encoder_config(nlohmann::json::parse(read_file(path, max_bytes))); });
}

EncoderSource make_directory_source(const Path& directory) {
  const neural::EncoderConfig config = read_encoder_config(directory / configuration_name);
  const Path weights = directory / weights_name;
  const std::uint64_t hash =
      run_with_path_in_errors(weights, [&] { return Safetensors(weights).hash("encoder."); });
  return {config,
          std::format("{:016x}", hash_bytes(std::to_string(config.heads), hash)).substr(0, identity_digits),
          weights, std::nullopt};
}

EncoderSource make_hub_source(neural::EncoderConfig config, const HubFile& weights) {
  return {std::move(config), weights.commit.substr(0, identity_digits), get_hub_cache_path(weights), weights};
}

/// Accepts only names that need no escaping in a URL or a directory name.
bool is_valid_repository(const std::string& name) {
  const std::vector<std::string> parts = split(name, '/');
  const auto is_allowed = [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '-' || character == '_' || character == '.';
  };
  return parts.size() == 2 && std::ranges::all_of(parts, [&](const std::string& part) {
           return !part.empty() && part.front() != '.' && std::ranges::all_of(part, is_allowed);
         });
}

bool is_commit_hash(const std::string& text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

EncoderSource find_encoder(const std::string& name) {
  std::vector<std::string> names;
  for (const PinnedEncoder& encoder : pinned_encoders) {
    if (encoder.repository == name)
      return make_hub_source(make_whisper_config(encoder),
                             {name, encoder.commit, weights_name, encoder.checksum});
    names.emplace_back(encoder.repository);
  }
  if (std::error_code ignored; is_directory(Path(name), ignored)) return make_directory_source(name);
  const std::vector<std::string> parts = split(name, '@');
  if (parts.size() != 2 || !is_valid_repository(parts[0]) || !is_commit_hash(parts[1])) {
    throw UsageError("the encoder '{}' is not a directory, nor owner/name@commit, nor one of: {}", name,
                     join(names, ", "));
  }
  const HubFile configuration{parts[0], parts[1], configuration_name};
  fetch_from_hub(configuration, nullptr);
  return make_hub_source(read_encoder_config(get_hub_cache_path(configuration)),
                         {parts[0], parts[1], weights_name});
}

void PretrainedEncoder::ensure_downloaded(ProgressReporter& reporter) {
  const std::scoped_lock lock(mutex_);
  if (is_downloaded_) return;
  neural::require_module();
  try {
    if (source_.hub_file) fetch_from_hub(*source_.hub_file, &reporter);
  } catch (const Error& error) {
    throw UnavailableError("{}", error.what());
  }
  is_downloaded_ = true;
}

const neural::Encoder& PretrainedEncoder::get_or_load() {
  const std::scoped_lock lock(mutex_);
  if (encoder_) return *encoder_;
  const neural::Placement placement = neural::get_placement(precision_);
  try {
    Safetensors file(source_.weights);
    encoder_ = neural::get_module().load_encoder(
        source_.config, [&](const auto& name, const auto& shape) { return file.read(name, shape); },
        placement);
  } catch (const Error& error) {
    throw UnavailableError("{}: {}{}", source_.weights.string(), error.what(),
                           source_.hub_file ? "; delete it to download it again" : "");
  } catch (const std::runtime_error& error) {
    throw UnavailableError("{}", error.what());
  }
  return *encoder_;
}

std::vector<neural::Encoding> PretrainedEncoder::encode(const std::vector<Matrix>& spectrograms) {
  const neural::Encoder& encoder = get_or_load();
  std::vector<neural::Encoding> encodings(spectrograms.size());
  // One excerpt saturates the matrix kernels and fits in the CPU cache, so each excerpt is a separate task.
  parallel_for(spectrograms.size(), [&](std::size_t index) {
    encodings[index] = encoder.encode({spectrograms[index], spectrograms[index].rows()});
  });
  return encodings;
}

}  // namespace genrekit::features

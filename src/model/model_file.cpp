#include "model/model_file.hpp"

#include <zstd.h>

#include <algorithm>

#include "core/hash.hpp"
#include "model/abstention.hpp"
#include "model/training_statistics.hpp"

namespace genrekit::model {
namespace {

constexpr std::string_view magic = "GENREKIT";
constexpr std::size_t max_model_bytes = std::size_t{2} << 30U;

struct ModelHeader {
  std::uint32_t format;
  std::uint32_t compressed_bytes;
  std::uint64_t checksum;  ///< Of the compressed body.
};

std::string compress_body(std::string_view body) {
  constexpr int level = 6;
  std::string compressed(ZSTD_compressBound(body.size()), '\0');
  const std::size_t size =
      ZSTD_compress(compressed.data(), compressed.size(), body.data(), body.size(), level);
  if (ZSTD_isError(size) != 0) throw Error("the model cannot be compressed: {}", ZSTD_getErrorName(size));
  compressed.resize(size);
  return compressed;
}

std::string decompress_body(std::string_view compressed) {
  const std::size_t size = ZSTD_getFrameContentSize(compressed.data(), compressed.size());
  // No real model approaches this compression ratio, so a small file cannot demand much memory.
  constexpr std::size_t base_allowance = std::size_t{64} << 20U;
  constexpr std::size_t max_ratio = 1000;
  Reader::expect_at_most("decompressed size", size,
                         std::min(max_model_bytes, base_allowance + max_ratio * compressed.size()));
  std::string body(size, '\0');
  Reader::expect_equal("decompressed size",
                       ZSTD_decompress(body.data(), size, compressed.data(), compressed.size()), size);
  return body;
}

std::string_view validate_header(std::string_view bytes) {
  if (!bytes.starts_with(magic)) throw Error("it is not a genrekit model");
  bytes.remove_prefix(magic.size());
  if (bytes.size() < sizeof(ModelHeader)) throw Error("it is truncated; copy or train it again");
  const auto header = Reader(bytes).read<ModelHeader>();
  bytes.remove_prefix(sizeof(ModelHeader));
  if (header.format > model_format) {
    throw Error("it has format {}, and this genrekit reads up to {}; it needs a newer version of genrekit",
                header.format, model_format);
  }
  if (bytes.size() < header.compressed_bytes) throw Error("it is truncated; copy or train it again");
  if (header.format == 0 || bytes.size() != header.compressed_bytes || hash_bytes(bytes) != header.checksum) {
    throw Error("its checksum is wrong, so it is corrupt or was modified; copy or train it again");
  }
  return bytes;
}

}  // namespace

std::string encode_model(const Model& model) {
  Writer body;
  body.write(model.method);
  features::write_settings(body, model.settings);
  body.write(model.seed);
  model.feature_union.save(body);
  body.write(model.genres);
  body.write(model.genre_song_counts);
  body.write(static_cast<std::uint8_t>(model.multi_label));
  body.write(model.training_hashes);
  learn::save_step(body, *model.classifier);
  body.write(static_cast<std::uint8_t>(model.abstention != nullptr));
  if (model.abstention) {
    body.write(model.precision);
    model.abstention->save(body);
  }
  if (model.statistics) model.statistics->save(body);
  if (body.bytes().size() > max_model_bytes)
    throw Error("the model has {} bytes, more than the limit of 2 GB", body.bytes().size());

  const std::string compressed = compress_body(body.bytes());
  Writer header;
  header.write(
      ModelHeader{model_format, static_cast<std::uint32_t>(compressed.size()), hash_bytes(compressed)});
  return std::string(magic) + header.bytes() + compressed;
}

Model decode_model(std::string_view bytes) {
  const std::string body = decompress_body(validate_header(bytes));
  const std::uint32_t format = Reader(bytes.substr(magic.size())).read<ModelHeader>().format;
  Reader reader(body);
  Model model{reader.read<std::string>(),
              features::read_settings(reader),
              reader.read<std::uint64_t>(),
              features::FeatureUnion::load(reader),
              reader.read<std::vector<std::string>>(),
              reader.read<learn::Indices>(),
              reader.read<std::uint8_t>() != 0,
              reader.read<std::vector<std::uint64_t>>(),
              learn::load_classifier(reader)};
  if (format > 1 && reader.read<std::uint8_t>() != 0) {
    model.precision = reader.read<double>();
    model.abstention = std::make_shared<const AbstentionPolicy>(AbstentionPolicy::load(reader, model));
  }
  if (!reader.at_end())
    model.statistics = std::make_shared<const TrainingStatistics>(TrainingStatistics::load(reader, model));
  Reader::expect(reader.at_end(), "bytes follow the training statistics, expected the end of the file");
  Reader::expect_at_least("genre count", model.genres.size(), std::size_t{1});
  Reader::expect_equal("length of the genre song counts", model.genre_song_counts.size(),
                       model.genres.size());
  Reader::expect(std::ranges::is_sorted(model.training_hashes), "the training hashes are not sorted");
  return model;
}

bool is_model_file(const Path& path) { return read_file_prefix(path, magic.size()) == magic; }

Model read_model(const Path& path) {
  const std::string bytes = is_model_file(path) ? read_file(path, max_model_bytes) : "";
  try {
    return decode_model(bytes);
  } catch (const Error& error) {
    throw Error("cannot be used as a model: {}", error.what());
  }
}

Model load_model(const Path& path) {
  try {
    return read_model(path);
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace genrekit::model

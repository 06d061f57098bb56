// The host process that loads the neural module for a Python process. It receives channels on its standard
// input, and exits when that is closed.

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>
#include <variant>

#include "core/neural_module.hpp"
#include "python/neural/channel.hpp"

namespace genrekit::python {
namespace {

using namespace neural;
using Object = std::variant<std::shared_ptr<Network>, std::shared_ptr<Encoder>>;

class ObjectRegistry {
 public:
  ObjectId add(Object object) {
    const std::scoped_lock lock(mutex_);
    return objects_.emplace(next_id_++, std::move(object)).first->first;
  }

  template <class Type>
  std::shared_ptr<Type> find(ObjectId id) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(id);
    if (found == objects_.end())
      throw Error("neural object {} was released by the process that created it; load the model again", id);
    return std::get<std::shared_ptr<Type>>(found->second);
  }

  void remove(ObjectId id) {
    const std::scoped_lock lock(mutex_);
    objects_.erase(id);
  }

 private:
  std::mutex mutex_;
  std::map<ObjectId, Object> objects_;
  ObjectId next_id_ = 0;
};

Segments read_segments(Reader& reader) { return {reader.read<Matrix>(), reader.read<std::size_t>()}; }

std::unique_ptr<Encoder> create_encoder(Reader& reader, Placement placement, const Channel& channel) {
  const auto request_tensor = [&](const std::string& name, const std::vector<std::int64_t>& shape) {
    const auto values =
        channel.send(serialize_values(ResponseType::tensor, name, shape)) ? channel.receive() : std::nullopt;
    if (!values) throw Error("the channel closed before tensor '{}' was received", name);
    return Reader(*values).read<std::vector<float>>();
  };
  return get_module().load_encoder(deserialize_config(reader), request_tensor, placement);
}

Object create_object(RequestType request, Reader& reader, const Channel& channel) {
  const auto placement = reader.read<Placement>();
  if (request == RequestType::encoder) return create_encoder(reader, placement, channel);
  const auto plan = reader.read<NetworkConfig>();
  if (request == RequestType::network)
    return get_module().load_network(plan, reader.read<std::vector<float>>(), placement);
  return get_module().create_trainer(plan, reader.read<TrainerSettings>(), placement);
}

std::string call_trainer(RequestType request, Reader& reader, Trainer& trainer) {
  if (request == RequestType::weights) return serialize_values(ResponseType::done, trainer.get_weights());
  if (request == RequestType::state) return serialize_values(ResponseType::done, trainer.get_state());
  if (request == RequestType::summary) return serialize_values(ResponseType::done, trainer.format_summary());
  if (request == RequestType::restore) {
    const auto state = reader.read<std::vector<float>>();
    trainer.restore_state(state, reader.read<std::size_t>());
    return serialize_values(ResponseType::done);
  }
  const Segments batch = read_segments(reader);
  const auto targets = reader.read<Matrix>();
  return serialize_values(ResponseType::done, trainer.train_step(batch, targets, reader.read<float>()));
}

std::string handle_request(Reader reader, ObjectRegistry& objects, const Channel& channel) try {
  const auto request = reader.read<RequestType>();
  if (request == RequestType::check_installed) {
    require_module();
    return serialize_values(ResponseType::done);
  }
  if (request == RequestType::resolve_placement)
    return serialize_values(ResponseType::done, get_module().resolve_placement(reader.read<Placement>()));
  if (request < RequestType::release)
    return serialize_values(ResponseType::done, objects.add(create_object(request, reader, channel)));
  const auto id = reader.read<ObjectId>();
  if (request == RequestType::release) {
    objects.remove(id);
    return serialize_values(ResponseType::done);
  }
  if (request == RequestType::encode) {
    const Encoding encoding = objects.find<Encoder>(id)->encode(read_segments(reader));
    return serialize_values(ResponseType::done, encoding.means, encoding.deviations);
  }
  const auto network = objects.find<Network>(id);
  if (request == RequestType::forward)
    return serialize_values(ResponseType::done, network->forward(read_segments(reader)));
  return call_trainer(request, reader, dynamic_cast<Trainer&>(*network));
} catch (const UnavailableError& error) {
  return serialize_values(ResponseType::unavailable, std::string(error.what()));
} catch (const std::exception& error) {
  return serialize_values(ResponseType::failed, std::string(error.what()));
}

void serve_channel(int descriptor, ObjectRegistry& objects) {
  const Channel channel(descriptor);
  while (const auto request = channel.receive()) {
    if (!channel.send(handle_request(Reader(*request), objects, channel))) return;
  }
}

}  // namespace
}  // namespace genrekit::python

int main() {
  using namespace genrekit::python;
  ObjectRegistry objects;
  const Channel control_channel(STDIN_FILENO);
  while (const auto descriptor = control_channel.receive_descriptor())
    std::thread(serve_channel, *descriptor, std::ref(objects)).detach();
  std::_Exit(0);  // Skips destructors, because detached threads may still be running.
}

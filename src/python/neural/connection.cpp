#include "python/neural/connection.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <utility>

#include "core/file.hpp"
#include "core/neural_module.hpp"

namespace genrekit::python {
namespace {

/// The calling thread's channel, and the IDs of the two processes that it connects.
struct ThreadChannel {
  std::unique_ptr<Channel> channel;
  std::pair<pid_t, pid_t> process_ids;
};
thread_local ThreadChannel idle_channel;

std::array<int, 2> create_socket_pair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw UnavailableError("cannot create a socket pair for the neural process: {}",
                           std::generic_category().message(errno));
  return ends;
}

std::shared_ptr<HostConnection> start_host() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&start_host), &self);
  std::string program = Path(self.dli_fname).replace_filename("genrekit-neural-host");
  const auto [local_end, host_end] = create_socket_pair(SOCK_SEQPACKET);
  auto control_channel = std::make_unique<Channel>(local_end);
  const Channel host_end_owner(host_end);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, host_end, STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP);  // Ctrl-C must not kill the host and its loaded models.
  const std::array<char*, 2> argv{program.data(), nullptr};
  pid_t host_pid = 0;
  const int error_number =
      posix_spawn(&host_pid, program.c_str(), &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error_number != 0)
    throw UnavailableError("{}: cannot be run: {}", program, std::generic_category().message(error_number));
  return std::make_shared<HostConnection>(std::move(control_channel), host_pid);
}

}  // namespace

std::shared_ptr<HostConnection> HostConnection::get_instance() {
  static std::mutex mutex;
  static std::shared_ptr<HostConnection> instance;
  const std::scoped_lock lock(mutex);
  if (!instance || instance->has_exited_ || waitpid(instance->host_pid_, nullptr, WNOHANG) > 0)
    instance = start_host();
  return instance;
}

void HostConnection::throw_host_exited() {
  if (!has_exited_.exchange(true)) waitpid(host_pid_, nullptr, WNOHANG);
  throw UnavailableError(
      "the neural process has exited, possibly out of memory; load the model again and retry");
}

std::unique_ptr<Channel> HostConnection::open_channel() {
  const auto [local_end, host_end] = create_socket_pair(SOCK_STREAM);
  auto channel = std::make_unique<Channel>(local_end);
  const Channel host_end_owner(host_end);
  if (!control_channel_->send_descriptor(host_end)) throw_host_exited();
  return channel;
}

void HostConnection::release(ObjectId id) {
  if (!open_channel()->send(serialize_values(RequestType::release, id))) throw_host_exited();
}

std::string HostConnection::send_request(std::string_view request, const neural::WeightSource& weights) {
  // An interrupted exchange closes its channel, so that the next one cannot read a stale response.
  ThreadChannel current = std::exchange(idle_channel, {});
  if (const std::pair process_ids(getpid(), host_pid_); current.process_ids != process_ids)
    current = {open_channel(), process_ids};
  if (!current.channel->send(request)) throw_host_exited();
  while (auto message = current.channel->receive()) {
    Reader reader(*message);
    const auto response_type = reader.read<ResponseType>();
    if (response_type == ResponseType::tensor) {
      const auto name = reader.read<std::string>();
      if (!current.channel->send(serialize_values(weights(name, reader.read<std::vector<std::int64_t>>()))))
        break;
      continue;
    }
    idle_channel = std::move(current);
    if (response_type == ResponseType::unavailable) throw UnavailableError("{}", reader.read<std::string>());
    if (response_type == ResponseType::failed) throw std::runtime_error(reader.read<std::string>());
    return std::move(message->erase(0, sizeof response_type));
  }
  throw_host_exited();
}

}  // namespace genrekit::python

#include "python/neural/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace genrekit::python {
namespace {

/// Calls `transfer(offset, count)` until `size` bytes are transferred. Returns false on error or end of
/// stream.
template <class Transfer>
bool transfer_all(std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count_transferred = transfer(done, size - done);
    if (count_transferred == 0 || (count_transferred < 0 && errno != EINTR)) return false;
    if (count_transferred > 0) done += static_cast<std::size_t>(count_transferred);
  }
  return true;
}

/// A one-byte message with control space for one file descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec part{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &part, 1, control.data(), control.size(), 0};
};

}  // namespace

std::string serialize_config(const neural::EncoderConfig& plan) {
  return serialize_values(plan.architecture, plan.bands, plan.width, plan.inner_width, plan.heads,
                          plan.positions, plan.layers);
}

neural::EncoderConfig deserialize_config(Reader& reader) {
  const auto read_size = [&] { return reader.read<std::size_t>(); };
  return {reader.read<std::string>(),
          read_size(),
          read_size(),
          read_size(),
          read_size(),
          read_size(),
          read_size()};
}

Channel::~Channel() { close(descriptor_); }

bool Channel::send(std::string_view message) const {
  const auto send_all = [&](std::string_view bytes) {
    return transfer_all(bytes.size(), [&](std::size_t offset, std::size_t count) {
      return ::send(descriptor_, bytes.data() + offset, count, MSG_NOSIGNAL);
    });
  };
  return send_all(serialize_values(message.size())) && send_all(message);
}

std::optional<std::string> Channel::receive() const {
  const auto receive_all = [&](std::string& bytes) {
    return transfer_all(bytes.size(), [&](std::size_t offset, std::size_t count) {
      return recv(descriptor_, bytes.data() + offset, count, MSG_WAITALL);
    });
  };
  std::string message(sizeof(std::size_t), '\0');
  if (!receive_all(message)) return {};
  message.resize(Reader(message).read<std::size_t>());
  if (!receive_all(message)) return {};
  return message;
}

bool Channel::send_descriptor(int descriptor) const {
  DescriptorMessage packet;
  cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return transfer_all(1, [&](auto...) { return sendmsg(descriptor_, &packet.message, MSG_NOSIGNAL); });
}

std::optional<int> Channel::receive_descriptor() const {
  DescriptorMessage packet;
  if (!transfer_all(1, [&](auto...) { return recvmsg(descriptor_, &packet.message, MSG_CMSG_CLOEXEC); }))
    return {};
  const cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
  if (header == nullptr) return {};
  int descriptor = 0;
  std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return descriptor;
}

}  // namespace genrekit::python

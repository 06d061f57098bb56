#include "server/peer_credentials.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <system_error>

namespace genrekit::server {
namespace {

/// Returns the address pair of the client's socket, or nullopt if `connection` was reset.
std::optional<inet_diag_sockid> get_peer_socket_id(int connection) {
  sockaddr_in local{};
  sockaddr_in peer{};
  socklen_t size = sizeof local;
  if (getsockname(connection, reinterpret_cast<sockaddr*>(&local), &size) != 0 ||
      getpeername(connection, reinterpret_cast<sockaddr*>(&peer), &size) != 0) {
    return std::nullopt;
  }
  return inet_diag_sockid{.idiag_sport = peer.sin_port,
                          .idiag_dport = local.sin_port,
                          .idiag_src = {peer.sin_addr.s_addr},
                          .idiag_dst = {local.sin_addr.s_addr},
                          .idiag_if = 0,
                          .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
}

/// Looks up one socket with sock_diag(7), because SO_PEERCRED does not work for TCP. The error is an errno.
std::expected<inet_diag_msg, int> query_socket(const inet_diag_sockid& id) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header.nlmsg_len = sizeof request;
  request.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  request.header.nlmsg_flags = NLM_F_REQUEST;
  request.body.sdiag_family = AF_INET;
  request.body.sdiag_protocol = IPPROTO_TCP;
  request.body.id = id;
  struct {
    nlmsghdr header;
    union {
      inet_diag_msg body;
      int negated_errno;
    };
  } response{};
  const int netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (netlink < 0) return std::unexpected(errno);
  const bool received =
      send(netlink, &request, sizeof request, 0) > 0 && recv(netlink, &response, sizeof response, 0) > 0;
  const int error = received ? -response.negated_errno : errno;
  close(netlink);
  if (response.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) return std::unexpected(error);
  return response.body;
}

}  // namespace

std::expected<uid_t, std::string> get_peer_uid(int connection) {
  const std::optional<inet_diag_sockid> id = get_peer_socket_id(connection);
  const auto peer = id ? query_socket(*id) : std::unexpected(ENOTCONN);
  if (!peer) return std::unexpected("sock_diag failed: " + std::generic_category().message(peer.error()));
  // The kernel reports a closed socket with inode 0 and uid 0, which would pass for root. After a reset, the
  // lookup may instead match a listener or a new connection that reuses the port.
  if (peer->idiag_inode == 0 || peer->idiag_state == TCP_LISTEN || !get_peer_socket_id(connection))
    return std::unexpected("the client has closed its socket");
  return peer->idiag_uid;
}

}  // namespace genrekit::server

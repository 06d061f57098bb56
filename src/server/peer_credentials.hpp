#pragma once

#include <sys/types.h>

#include <expected>
#include <string>

namespace genrekit::server {

/// Returns the user ID that owns the client end of `connection`, an accepted IPv4 loopback TCP socket, or the
/// reason why it is unknown. IPv6 client sockets that connect to ::ffff:127.0.0.1 are also found.
std::expected<uid_t, std::string> get_peer_uid(int connection);

}  // namespace genrekit::server

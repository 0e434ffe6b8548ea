#include "address.h"

#include "failure.h"

#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <unistd.h>

static bool split(const char *text, char **host, char **port, GError **error)
{
	g_autoptr(GRegex) form = g_regex_new(
	        "^(?:(?|([\\w.-]*)|\\[([[:xdigit:]:.]+(?:%[\\w.-]+)?)\\]):)?(\\d{1,5})\\z",
	        G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (g_regex_match(form, text, 0, &match)) {
		*host = g_match_info_fetch(match, 1);
		*port = g_match_info_fetch(match, 2);
	}
	return (*port && g_ascii_strtoull(*port, NULL, 10) <= UINT16_MAX) ||
	       fail(error,
	            "--listen %s: give a port, optionally after a host, as in 9464, "
	            "0.0.0.0:9464 or [::1]:9464",
	            text);
}

/* A name such as localhost may have both kinds of address, and more clients reach IPv4. */
static const struct addrinfo *preferred(const struct addrinfo *addresses)
{
	for (const struct addrinfo *address = addresses; address; address = address->ai_next)
		if (address->ai_family == AF_INET)
			return address;
	return addresses;
}

/* SO_REUSEADDR lets a service that is restarted have its port again at once. */
static int listen_at(const struct addrinfo *address, const char *text, GError **error)
{
	const int listener =
	        socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener >= 0 &&
	    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
	    bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
	    listen(listener, SOMAXCONN) == 0)
		return listener;
	fail(error, "--listen %s: cannot listen there: %s", text, g_strerror(errno));
	if (listener >= 0)
		close(listener);
	return -1;
}

int address_listen(const char *text, GError **error)
{
	g_autofree char *host = NULL, *port = NULL;
	struct addrinfo *addresses;
	if (!split(text, &host, &port, error))
		return -1;
	const int problem = getaddrinfo(
	        host && *host ? host : "127.0.0.1", port,
	        &(struct addrinfo){.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM},
	        &addresses);
	if (problem) {
		fail(error, "--listen %s: %s", text, gai_strerror(problem));
		return -1;
	}
	const int listener = listen_at(preferred(addresses), text, error);
	freeaddrinfo(addresses);
	return listener;
}

char *address_of(int socket)
{
	struct sockaddr_storage address = {0};
	socklen_t length = sizeof address;
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
	if (getsockname(socket, (struct sockaddr *)&address, &length) == 0)
		getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port,
		            sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
	return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

#include "recorder/serve/http.h"

#include "failure.h"

#include <microhttpd.h>

enum {
	/* Clients must not use up the descriptors that the recording needs. */
	MOST_CONNECTIONS = 256,
	IDLE_SECONDS = 10,
	/*
	 * A page is served again for some times as long as it took to write. So a flood of requests
	 * takes little processor time from the program, and seldom locks the recording's counts.
	 */
	REUSE_PER_WORK = 20,
	LONGEST_REUSE_US = G_USEC_PER_SEC,
};

struct written {
	struct MHD_Response *response; /* null at first */
	gint64 expires;
};

struct http {
	struct MHD_Daemon *daemon;
	const struct page *pages;
	void *data;
	size_t count;
	struct written written[]; /* one for each page */
};

static struct MHD_Response *response_of(const GString *body, const char *content_type)
{
	struct MHD_Response *response =
	        MHD_create_response_from_buffer(body->len, body->str, MHD_RESPMEM_MUST_COPY);
	if (!response)
		g_error("libmicrohttpd is out of memory");
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	return response;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *text)
{
	g_autoptr(GString) body = g_string_new(text);
	struct MHD_Response *response = response_of(body, "text/plain; charset=utf-8");
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	const enum MHD_Result result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result refuse_path(const struct http *http, struct MHD_Connection *connection)
{
	g_autoptr(GString) text = g_string_new("gclife serves these pages:\n");
	for (size_t i = 0; i < http->count; i++)
		g_string_append_printf(text, "%s\n", http->pages[i].path);
	return refuse(connection, MHD_HTTP_NOT_FOUND, text->str);
}

static struct MHD_Response *current(struct http *http, size_t index)
{
	struct written *written = &http->written[index];
	const gint64 began = g_get_monotonic_time();
	if (began < written->expires)
		return written->response;
	g_autoptr(GString) body = g_string_new(NULL);
	http->pages[index].write(http->data, body);
	g_clear_pointer(&written->response, MHD_destroy_response);
	const gint64 now = g_get_monotonic_time();
	*written = (struct written){response_of(body, http->pages[index].content_type),
	                            now + MIN((now - began) * REUSE_PER_WORK, LONGEST_REUSE_US)};
	return written->response;
}

/* The answer is queued as soon as the headers have come, so no request's body is ever read. */
static enum MHD_Result
answer(void *data, struct MHD_Connection *connection, const char *path, const char *method,
       G_GNUC_UNUSED const char *version, G_GNUC_UNUSED const char *body,
       G_GNUC_UNUSED size_t *body_size, /* NOLINT(readability-non-const-parameter) */
       G_GNUC_UNUSED void **state)
{
	struct http *http = data;
	size_t index = 0;
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
		              "gclife only answers GET.\n");
	while (index < http->count && strcmp(path, http->pages[index].path) != 0)
		index++;
	if (index == http->count)
		return refuse_path(http, connection);
	/* pprof asks in this way for the change over some time, and would take totals for that. */
	if (MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "seconds"))
		return refuse(
		        connection, MHD_HTTP_BAD_REQUEST,
		        "gclife serves only totals. For a change, fetch two profiles and give "
		        "pprof the first with -base.\n");
	return MHD_queue_response(connection, MHD_HTTP_OK, current(http, index));
}

static struct http *start(int socket, const struct page *pages, void *data, GError **error)
{
	size_t count = 0;
	while (pages[count].path)
		count++;
	struct http *http = g_malloc0(sizeof *http + count * sizeof *http->written);
	*http = (struct http){NULL, pages, data, count};
	http->daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
	                                answer, http, MHD_OPTION_LISTEN_SOCKET, socket,
	                                MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
	                                MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
	                                MHD_OPTION_END);
	if (http->daemon)
		return http;
	g_free(http);
	fail(error, "--listen: the HTTP server could not be started");
	return NULL;
}

static void stop(struct http *http)
{
	MHD_stop_daemon(http->daemon);
	for (size_t i = 0; i < http->count; i++)
		g_clear_pointer(&http->written[i].response, MHD_destroy_response);
	g_free(http);
}

const struct http_module gclife_http_module = {start, stop};

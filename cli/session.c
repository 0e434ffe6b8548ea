#include "session.h"

#include "contexts.h"
#include "failure.h"
#include "lexer.h"

#include <errno.h>
#include <lttng/lttng.h>
#include <signal.h>
#include <unistd.h>

#define NAME_PREFIX "gclife-record-"
#define CHANNEL "gclife"

/* Each processor has its own buffers, in /dev/shm, which a container may limit to 64 MB. */
enum {
	SUBBUFFERS = 8,
	SMALLEST_SUBBUFFER = 64 * 1024,
	PLAIN_BUDGET = 32 << 20,
	PACKED_BUDGET = 4 << 20
};

static struct lttng_domain domain = {.type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID};

static bool succeeded(int result, const char *step, GError **error)
{
	return result >= 0 || fail(error, "LTTng could not %s: %s", step, lttng_strerror(result));
}

static int as_result(enum lttng_error_code code)
{
	return code == LTTNG_OK ? 0 : -(int)code;
}

/* Those of a gclife that was killed outright. */
static void destroy_orphans(void)
{
	struct lttng_session *sessions = NULL;
	for (int i = 0, count = lttng_list_sessions(&sessions); i < count; i++) {
		const char *name = sessions[i].name;
		if (g_str_has_prefix(name, NAME_PREFIX) &&
		    kill((pid_t)g_ascii_strtoll(name + strlen(NAME_PREFIX), NULL, 10), 0) != 0 &&
		    errno == ESRCH)
			lttng_destroy_session_no_wait(name);
	}
	free(sessions);
}

static bool create(struct session *session, const char *folder, GError **error)
{
	session->token = (uint64_t)g_random_int() << 30 | g_random_int() | 1;
	g_autofree char *name =
	        g_strdup_printf(NAME_PREFIX "%d-%" G_GINT64_MODIFIER "x", getpid(), session->token);
	struct lttng_session_descriptor *descriptor =
	        lttng_session_descriptor_local_create(name, folder);
	if (!descriptor)
		return fail(error, "LTTng cannot write a trace to %s", folder);
	int result = as_result(lttng_create_session_ext(descriptor));
	lttng_session_descriptor_destroy(descriptor);
	if (result == 0)
		session->name = g_steal_pointer(&name);
	return succeeded(result, "create a session", error);
}

static bool enable_channel(struct lttng_handle *handle, bool plain, GError **error)
{
	struct lttng_channel *channel = lttng_channel_create(&domain);
	if (!channel)
		return succeeded(-LTTNG_ERR_NOMEM, "create a channel", error);
	long share =
	        (plain ? PLAIN_BUDGET : PACKED_BUDGET) / SUBBUFFERS / sysconf(_SC_NPROCESSORS_CONF);
	g_strlcpy(channel->name, CHANNEL, sizeof channel->name);
	channel->enabled = 1;
	channel->attr.overwrite = 0;
	channel->attr.num_subbuf = SUBBUFFERS;
	channel->attr.subbuf_size = UINT64_C(1)
	                            << (g_bit_storage((gulong)MAX(share, SMALLEST_SUBBUFFER)) - 1);
	lttng_channel_set_blocking_timeout(channel, -1);
	int result = lttng_enable_channel(handle, channel);
	lttng_channel_destroy(channel);
	return succeeded(result, "enable a channel", error);
}

static bool enable_events(struct lttng_handle *handle, uint64_t token, const char *const *names,
                          GError **error)
{
	g_autofree char *filter = g_strdup_printf("recording == %" G_GUINT64_FORMAT, token);
	int result = 0;
	for (; *names && result >= 0; names++) {
		struct lttng_event event = {.type = LTTNG_EVENT_TRACEPOINT,
		                            .loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL,
		                            .loglevel = -1};
		g_snprintf(event.name, sizeof event.name, "gclife:%s", *names);
		result = lttng_enable_event_with_filter(handle, &event, CHANNEL, filter);
	}
	return succeeded(result, "enable the events", error);
}

/* A counter is read once for each event, so it says something of a call only if that has its own.
 */
static bool enable_all_events(struct lttng_handle *handle, uint64_t token,
                              const struct record_settings *settings, GError **error)
{
	const bool has_plain_calls = settings->plain || contexts_have_counter(settings->contexts);
	return enable_events(handle, token,
	                     TEXTS("process_*", "module", "stack", "site", "collection", "heap",
	                           "function", "breakpoint", "call_totals", "meta_call", "thread_*",
	                           "message_*", "token", "probe*",
	                           settings->plain ? "object_*" : "packed"),
	                     error) &&
	       enable_events(handle, token,
	                     has_plain_calls ? TEXTS("call_entry", "call_exit") : TEXTS("calls"),
	                     error);
}

static bool add_contexts(struct lttng_handle *handle, GArray *contexts, GError **error)
{
	int result = 0;
	for (unsigned i = 0; i < contexts->len && result >= 0; i++)
		result = lttng_add_context(handle,
		                           &g_array_index(contexts, struct lttng_event_context, i),
		                           NULL, CHANNEL);
	return succeeded(result, "add the contexts", error);
}

bool session_start(struct session *session, const char *folder,
                   const struct record_settings *settings, GError **error)
{
	destroy_orphans();
	if (!create(session, folder, error))
		return false;
	struct lttng_handle *handle = lttng_create_handle(session->name, &domain);
	bool ready = enable_channel(handle, settings->plain, error) &&
	             add_contexts(handle, settings->contexts, error) &&
	             enable_all_events(handle, session->token, settings, error);
	lttng_destroy_handle(handle);
	return ready && succeeded(lttng_start_tracing(session->name), "start the session", error);
}

/* Stopping is not enough: the daemon touches the files until the session's destruction is complete.
 */
bool session_finish(struct session *session, GError **error)
{
	g_autofree char *name = g_steal_pointer(&session->name);
	if (!name)
		return true;
	struct lttng_destruction_handle *handle = NULL;
	enum lttng_error_code code = lttng_destroy_session_ext(name, &handle);
	if (code == LTTNG_OK && (lttng_destruction_handle_wait_for_completion(handle, -1) !=
	                                 LTTNG_DESTRUCTION_HANDLE_STATUS_COMPLETED ||
	                         lttng_destruction_handle_get_result(handle, &code) !=
	                                 LTTNG_DESTRUCTION_HANDLE_STATUS_OK))
		code = LTTNG_ERR_UNK;
	lttng_destruction_handle_destroy(handle);
	return succeeded(as_result(code), "finish the trace", error);
}

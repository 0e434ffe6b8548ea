#include "session_settings.h"

#include "channels.h"
#include "contexts.h"
#include "failure.h"

enum { MAX_BYTES_BITS = 48 };

bool read_bytes(const char *option, const char *text, uint64_t *bytes, GError **error)
{
	if (!text)
		return true;
	static const char units[] = "kmg";
	char *end = NULL;
	uint64_t number = g_ascii_isdigit(*text) ? g_ascii_strtoull(text, &end, 10) : 0;
	const char *unit = number && *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
	if (!number || end[unit != NULL] || number >> (MAX_BYTES_BITS - shift))
		return fail(
		        error,
		        "%s %s: give a number of bytes from 1 to 256 TiB, such as 65536, 64k or 4M",
		        option, text);
	*bytes = number << shift;
	return true;
}

/* LTTng reads ports with atoi(), and prints its own complaints, so it gets none that is odd. */
static bool check_relay(const char *relay, GError **error)
{
	g_autoptr(GRegex) form = g_regex_new(
	        "^(?:[\\w.-]+|\\[[[:xdigit:]:.]+\\])(?::([1-9]\\d{0,4}):([1-9]\\d{0,4}))?\\z",
	        G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	bool is_sound = g_regex_match(form, relay, 0, &match);
	for (int i = 1; is_sound && i < g_match_info_get_match_count(match); i++) {
		g_autofree char *port = g_match_info_fetch(match, i);
		is_sound = g_ascii_strtoull(port, NULL, 10) <= UINT16_MAX;
	}
	return is_sound || fail(error,
	                        "--relay %s: give a host, and if they are not 5342 and 5343 its "
	                        "control and data ports, as in logs:7000:7001 or [::1]",
	                        relay);
}

bool session_settings_check(struct session_settings *settings, GError **error)
{
	if (settings->typed.flight && (settings->typed.rotate || settings->relay))
		return fail(error, "--flight writes nothing until it is dumped, so it goes with "
		                   "neither --rotate nor --relay");
	if (settings->relay && settings->output)
		return fail(error,
		            "with --relay there is no --output: lttng-relayd chooses the folder");
	return (!settings->relay || check_relay(settings->relay, error)) &&
	       read_bytes("--flight", settings->typed.flight, &settings->flight, error) &&
	       read_bytes("--rotate", settings->typed.rotate, &settings->rotate, error) &&
	       (settings->contexts = contexts_read(settings->typed.contexts, error)) &&
	       channels_fit(settings, error);
}

void session_settings_clear(struct session_settings *settings)
{
	g_free(settings->output);
	g_free(settings->relay);
	g_free(settings->typed.flight);
	g_free(settings->typed.rotate);
	g_strfreev(settings->typed.contexts);
	g_clear_pointer(&settings->contexts, g_array_unref);
}

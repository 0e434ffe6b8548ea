#include "session_options.h"

#include "failure.h"
#include "options.h"
#include "recorder/channels.h"
#include "recorder/contexts.h"

/* LTTng reads ports with atoi() and prints its own errors, so the address is checked here. */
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
	                        "--relay %s: give a host, optionally followed by its "
	                        "control and data ports, as in logs:7000:7001 or [::1]",
	                        relay);
}

bool session_options_check(struct session_options *given, GError **error)
{
	struct session_settings *settings = &given->settings;
	if (given->flight && (given->rotate || settings->relay))
		return fail(error, "--flight writes nothing until it is dumped, so it goes with "
		                   "neither --rotate nor --relay");
	if (settings->relay && settings->output)
		return fail(error,
		            "with --relay there is no --output: lttng-relayd chooses the folder");
	return (!settings->relay || check_relay(settings->relay, error)) &&
	       read_bytes("--flight", given->flight, &settings->flight, error) &&
	       read_bytes("--rotate", given->rotate, &settings->rotate, error) &&
	       (settings->contexts = contexts_read(given->contexts, error)) &&
	       channels_fit(settings, error);
}

#include "top_snapshots.h"

#include "failure.h"
#include "glimpser.h"
#include "messages.h"
#include "recorder/child.h"
#include "screen.h"
#include "text/text.h"

enum { PERIOD_MS = 100 };

static char *frame(const struct glimpser *glimpser, bool has_ended, unsigned lines)
{
	GString *text = g_string_new(NULL);
	const gint64 now = g_get_monotonic_time();
	g_string_printf(text,
	                "Process %d%s, by a snapshot %" G_GINT64_FORMAT
	                " s ago that stopped it for %s.\n",
	                glimpser->pid, has_ended ? " has ended" : "",
	                (now - glimpser->taken_at) / G_USEC_PER_SEC,
	                text_time(glimpse_pause(glimpser->latest)).text);
	if (glimpser->failure && !has_ended)
		text_append_paragraph(text, "The latest attempt failed: ", glimpser->failure);
	if (!has_ended)
		g_string_append_printf(
		        text,
		        "The next is in %" G_GINT64_FORMAT " s. Changes are since the first.\n",
		        (MAX(glimpser->due - now, 0) + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC);
	glimpse_append_memory(text, glimpser->latest);
	glimpse_append_problems(text, glimpser->latest);
	const unsigned used =
	        text_count_lines(g_string_append_c(text, '\n')->str) + 2; /* headings and total */
	glimpse_append_table(text, glimpser->latest, glimpser->first, MAX(lines, used + 1) - used);
	return g_string_free(text, FALSE);
}

/* A terminal is redrawn as the ages change. Other output gets a frame for each snapshot. */
bool top_show_snapshots(const struct target *target, GError **error)
{
	struct glimpser glimpser = {.pid = target->pid};
	bool has_ended = false, goes_on = true;
	child_hold_signals();
	screen_open();
	while (goes_on && !(has_ended = target_has_ended(target))) {
		const bool is_new = glimpser_step(&glimpser, 0);
		if (glimpser.failure && !glimpser.latest)
			break;
		const unsigned lines = screen_lines();
		g_autofree char *text = glimpser.latest && (is_new || lines != UINT_MAX)
		                                ? frame(&glimpser, false, lines)
		                                : NULL;
		goes_on = (!text || screen_show(text)) && screen_wait(PERIOD_MS, target->handle);
	}
	screen_close();
	child_release_signals();
	g_autofree char *last =
	        has_ended && glimpser.latest ? frame(&glimpser, true, screen_lines() - 1) : NULL;
	if (last)
		print_result(last);
	else if (has_ended)
		fail(error, "process %d has ended", target->pid);
	else if (glimpser.failure && !glimpser.latest)
		fail(error, "%s", glimpser.failure);
	glimpser_clear(&glimpser);
	return !*error;
}

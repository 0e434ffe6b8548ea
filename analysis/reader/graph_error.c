/* Turns babeltrace2's errors into GErrors. */
#include "failure.h"
#include "graph.h"

/* The first cause comes from the deepest call, and is the most specific. */
bool graph_fail(GError **error)
{
	const bt_error *causes = bt_current_thread_take_error();
	const char *message =
	        causes && bt_error_get_cause_count(causes)
	                ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(causes, 0))
	                : "babeltrace2 gave no reason";
	/* These are the words of version 2.0, and of version 2.1 for CTF 1.8 and for CTF 2. */
	if (g_regex_match_simple(
	            "^Cannot create trace for|metadata stream|^\\[\\d+:\\d+ @ \\d+ bytes\\]",
	            message, G_REGEX_RAW, 0))
		message = "babeltrace2 cannot parse its metadata";
	fail(error, "%.*s", (int)strcspn(message, "\n"), message);
	if (causes)
		bt_error_release(causes);
	return false;
}

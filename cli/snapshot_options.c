#include "snapshot_options.h"

#include "failure.h"

bool read_snapshot_name(const char *option, const char *given, struct why_choice *choice,
                        GError **error)
{
	guint64 number = 0;
	if (!given)
		return true;
	choice->which = strcmp(given, "first") == 0  ? SNAPSHOT_FIRST
	                : strcmp(given, "peak") == 0 ? SNAPSHOT_PEAK
	                : strcmp(given, "exit") == 0 ? SNAPSHOT_EXIT
	                                             : SNAPSHOT_NUMBERED;
	if (choice->which == SNAPSHOT_NUMBERED &&
	    !g_ascii_string_to_unsigned(given, 10, 1, UINT_MAX, &number, NULL))
		return fail(error, "%s takes first, peak, exit, or a number that counts from 1",
		            option);
	choice->snapshot = (unsigned)number;
	return true;
}

unsigned most_rows_of(int top, bool is_json, unsigned in_text)
{
	if (top == TOP_NOT_GIVEN)
		return is_json ? UINT_MAX : in_text;
	return top ? (unsigned)top : UINT_MAX;
}

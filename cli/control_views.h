/* Formats a running process's answers as text or JSON. Free the results with g_free(). */
#ifndef GCLIFE_CONTROL_VIEWS_H
#define GCLIFE_CONTROL_VIEWS_H

#include "recorder/control_client.h"

struct control_view {
	bool json, by_thread;
	bool only_set; /* leaves out the functions without a breakpoint */
};

char *control_list(const struct control_answer *answer, const struct control_view *view);
char *control_figures(const struct control_answer *answer, const struct control_view *view);
char *control_threads(const struct control_answer *answer, const struct control_view *view);

#endif

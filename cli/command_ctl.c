/* gclife ctl */
#include "cli.h"
#include "control_views.h"
#include "failure.h"
#include "recorder/joined_snapshots.h"
#include "text/json.h"

enum { EXIT_NO_MATCH = 1 };

/* What follows a verb. */
enum operands {
	NOTHING,
	KINDS_AND_PATTERN,
	MAYBE_KINDS_AND_PATTERN,
	MAYBE_PATTERN,
	THREAD,
	MAYBE_THREAD
};

static const struct verb {
	const char *name;
	enum control_command command;
	enum operands operands;
	char *(*view)(const struct control_answer *answer, const struct control_view *view);
	/* An order without a view prints its count with these words: "3 functions matched". */
	const char *counts, *outcome;
} verbs[] = {
        {"set", CONTROL_SET, KINDS_AND_PATTERN, NULL, "function", "matched"},
        {"clear", CONTROL_CLEAR, MAYBE_KINDS_AND_PATTERN, NULL, "function", "matched"},
        {"pause", CONTROL_PAUSE, MAYBE_KINDS_AND_PATTERN, NULL, "function", "matched"},
        {"restart", CONTROL_RESTART, MAYBE_KINDS_AND_PATTERN, NULL, "function", "matched"},
        {"list", CONTROL_READ, MAYBE_PATTERN, control_list, NULL, NULL},
        {"read", CONTROL_READ, MAYBE_PATTERN, control_figures, NULL, NULL},
        {"threads", CONTROL_THREADS, NOTHING, control_threads, NULL, NULL},
        {"trace", CONTROL_TRACE_THREAD, THREAD, NULL, NULL, NULL},
        {"untrace", CONTROL_UNTRACE_THREAD, THREAD, NULL, NULL, NULL},
        {"continue", CONTROL_CONTINUE, MAYBE_THREAD, NULL, "thread", "continued"},
        {"snapshot", CONTROL_SNAPSHOT, NOTHING, NULL, NULL, NULL},
};

struct order {
	pid_t pid;
	const struct verb *verb;
	struct control_request request;
	struct control_view view;
	bool has_pattern;
};

static bool read_kinds(const char *text, uint32_t *kinds, GError **error)
{
	g_auto(GStrv) names = g_strsplit(*text ? text : ",", ",", 0);
	*kinds = 0;
	for (char **name = names; *name; name++) {
		unsigned kind = 0;
		while (kind_names[kind] && strcmp(kind_names[kind], *name) != 0)
			kind++;
		if (!kind_names[kind])
			return fail(error,
			            "'%s' is not a kind of breakpoint; choose count, time, trace, "
			            "meta or debug",
			            *name);
		*kinds |= 1U << kind;
	}
	return true;
}

static bool read_pattern(const char *text, struct order *order, GError **error)
{
	struct pattern pattern;
	const char *fault = pattern_parse(&pattern, text);
	g_strlcpy(order->request.pattern, text, sizeof order->request.pattern);
	order->has_pattern = true;
	return !fault || fail(error, "'%s' is not a valid pattern: %s", text, fault);
}

static bool read_operands(char **operands, struct order *order, GError **error)
{
	static const struct {
		unsigned least, most;
		const char *text;
	} shapes[] = {
	        [NOTHING] = {0, 0, "nothing more"},
	        [KINDS_AND_PATTERN] = {2, 2, "kinds and one pattern, as in: count,time 'parser:*'"},
	        [MAYBE_KINDS_AND_PATTERN] = {1, 2, "one pattern, with optional kinds before it"},
	        [MAYBE_PATTERN] = {0, 1, "one pattern at most"},
	        [THREAD] = {1, 1, "a thread's id, or all"},
	        [MAYBE_THREAD] = {0, 1, "a thread's id at most"}};
	const enum operands shape = order->verb->operands;
	const unsigned count = g_strv_length(operands);
	if (count < shapes[shape].least || count > shapes[shape].most)
		return fail(error, "'%s' takes %s", order->verb->name, shapes[shape].text);
	if (count && shape >= THREAD)
		return strcmp(*operands, "all") == 0 ||
		       read_id(*operands, "thread", (pid_t *)&order->request.thread, error);
	return (count < 2 || read_kinds(*operands, &order->request.kinds, error)) &&
	       (!count || read_pattern(operands[count - 1], order, error));
}

static bool read_order(char **operands, struct order *order, GError **error)
{
	if (!operands[0] || !operands[1])
		fail(error, "ctl needs a process's id and what to do; see 'gclife ctl --help'");
	if (!operands[0] || !operands[1] || !read_id(operands[0], "process", &order->pid, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
		if (strcmp(verbs[i].name, operands[1]) == 0)
			order->verb = &verbs[i];
	if (!order->verb) {
		fail(error, "'%s' is not an order of ctl; see 'gclife ctl --help'", operands[1]);
		return false;
	}
	order->request = (struct control_request){CONTROL_VERSION, order->verb->command,
	                                          GCLIFE_ALL_KINDS, 0, "*"};
	return read_operands(operands + 2, order, error);
}

static const char *reason_for(const struct control_answer *answer)
{
	switch (answer->result) {
	case CONTROL_NOT_YOURS:
		return "it takes orders only from its own user";
	case GCLIFE_NO_TRACER:
		return "it has no tracer of that name";
	case GCLIFE_NO_ROOM:
		return "it has no room for more";
	case GCLIFE_BUSY:
		return "it is busy; try again";
	default:
		return *answer->reason
		               ? answer->reason
		               : "its libgclife is of a release that does not know this order";
	}
}

static char *render(const struct order *order, const struct control_answer *answer)
{
	const struct verb *verb = order->verb;
	if (verb->view)
		return verb->view(answer, &order->view);
	if (order->view.json)
		return finish_json(
		        verb->counts ? json_pack("{sI}", verb->outcome, (json_int_t)answer->result)
		                     : json_object());
	return verb->counts ? g_strdup_printf("%" G_GINT64_FORMAT " %s%s %s\n", answer->result,
	                                      verb->counts, answer->result == 1 ? "" : "s",
	                                      verb->outcome)
	                    : g_strdup("");
}

static int report(const struct order *order, const struct control_answer *answer)
{
	if (answer->result < 0) {
		say("process %d refused: %s", order->pid, reason_for(answer));
		return EXIT_USAGE;
	}
	const bool is_idle = order->has_pattern && !answer->result;
	g_autofree char *text = render(order, answer);
	const int status =
	        is_idle && order->verb->view && !order->view.json ? 0 : print_result(text);
	if (is_idle)
		say("'%s' matches no function%s; only code built with --trace=calls has "
		    "breakpoints",
		    order->request.pattern, order->verb->command == CONTROL_SET ? " yet" : "");
	return status ? status : is_idle ? EXIT_NO_MATCH : EXIT_SUCCESS;
}

static bool ask(const struct order *order, struct control_answer *answer, GError **error)
{
	if (order->request.command != CONTROL_SNAPSHOT)
		return control_ask(order->pid, &order->request, answer, error);
	struct target target;
	const bool is_answered = target_open(&target, order->pid, error) &&
	                         joined_snapshot_request(&target, &order->request, answer, error);
	target_close(&target);
	return is_answered;
}

int command_ctl(char **arguments)
{
	gboolean json = FALSE;
	g_autofree char *by = NULL;
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the answer as JSON", NULL},
	        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by,
	         "Read by function (the default) or by thread", "WHAT"},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "PID ORDER",
	        "Changes and reads the breakpoints of a running program.\n\n"
	        "  set KINDS PATTERN         KINDS: count, time, trace, meta, debug, with commas "
	        "between\n"
	        "  clear [KINDS] PATTERN     PATTERN: module:function/arity, with * and ?\n"
	        "  pause [KINDS] PATTERN\n"
	        "  restart [KINDS] PATTERN   reset the counts and times to 0\n"
	        "  list [PATTERN]            the breakpoints that are set, or the functions that "
	        "match\n"
	        "  read [PATTERN]            counts and times\n"
	        "  threads                   show which threads are traced or stopped\n"
	        "  trace THREAD|all          choose the threads for trace breakpoints\n"
	        "  untrace THREAD|all\n"
	        "  continue [THREAD]         resume from a debug breakpoint\n"
	        "  snapshot                  write the object graph to the recording",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	struct order order = {0};
	struct control_answer answer = {0};
	if (operands && by && !g_strv_contains(TEXTS("function", "thread"), by))
		fail(&error, "calls cannot be read by '%s'; choose function or thread", by);
	const bool is_answered = operands && !error && read_order(operands, &order, &error) &&
	                         ask(&order, &answer, &error);
	order.view = (struct control_view){json, g_strcmp0(by, "thread") == 0, !order.has_pattern};
	const int status = is_answered ? report(&order, &answer) : refuse(error);
	control_answer_clear(&answer);
	return status;
}

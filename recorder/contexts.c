#include "contexts.h"

#include "failure.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNTER_PREFIX "perf:thread:"

struct known {
	const char *name;
	enum lttng_event_context_type type;
	uint32_t counter_type;
	uint64_t counter;
};

/* clang-format off */
#define PLAIN(name, type) {name, LTTNG_EVENT_CONTEXT_##type, 0, 0}
#define COUNTER(name, type, counter) \
	{COUNTER_PREFIX name, LTTNG_EVENT_CONTEXT_PERF_THREAD_COUNTER, PERF_TYPE_##type, counter}
#define SOFTWARE(name, counter) COUNTER(name, SOFTWARE, PERF_COUNT_SW_##counter)
#define HARDWARE(name, counter) COUNTER(name, HARDWARE, PERF_COUNT_HW_##counter)
#define CACHE(cache, accesses, misses, which, operation) \
	COUNTER(cache accesses, HW_CACHE, PERF_COUNT_HW_CACHE_##which | PERF_COUNT_HW_CACHE_OP_##operation << 8), \
	COUNTER(cache misses, HW_CACHE, PERF_COUNT_HW_CACHE_##which | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
	                                PERF_COUNT_HW_CACHE_RESULT_MISS << 16)
#define LOADS(cache, which) CACHE(cache, "-loads", "-load-misses", which, READ)
#define ACCESSES(cache, which) LOADS(cache, which), CACHE(cache, "-stores", "-store-misses", which, WRITE), \
	CACHE(cache, "-prefetches", "-prefetch-misses", which, PREFETCH)

static const struct known known[] = {
	PLAIN("vpid", VPID), PLAIN("vtid", VTID), PLAIN("procname", PROCNAME),
	PLAIN("pthread_id", PTHREAD_ID), PLAIN("ip", IP),
	PLAIN("vuid", VUID), PLAIN("veuid", VEUID), PLAIN("vsuid", VSUID),
	PLAIN("vgid", VGID), PLAIN("vegid", VEGID), PLAIN("vsgid", VSGID),
	PLAIN("cgroup_ns", CGROUP_NS), PLAIN("ipc_ns", IPC_NS), PLAIN("mnt_ns", MNT_NS),
	PLAIN("net_ns", NET_NS), PLAIN("pid_ns", PID_NS), PLAIN("time_ns", TIME_NS),
	PLAIN("user_ns", USER_NS), PLAIN("uts_ns", UTS_NS),
	SOFTWARE("cpu-clock", CPU_CLOCK), SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-fault", PAGE_FAULTS), SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ), SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("context-switches", CONTEXT_SWITCHES), SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS), SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS), SOFTWARE("emulation-faults", EMULATION_FAULTS),
	HARDWARE("cpu-cycles", CPU_CYCLES), HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("instructions", INSTRUCTIONS), HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("cache-references", CACHE_REFERENCES), HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS), HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	ACCESSES("L1-dcache", L1D), ACCESSES("L1-icache", L1I), ACCESSES("LLC", LL), ACCESSES("dTLB", DTLB),
	LOADS("iTLB", ITLB), LOADS("branch", BPU),
};
/* clang-format on */

static bool is_counter(enum lttng_event_context_type type)
{
	return type == LTTNG_EVENT_CONTEXT_PERF_THREAD_COUNTER;
}

/* Tests a counter by opening it in the way that LTTng-UST will. */
static bool works(const struct known *context)
{
	if (!is_counter(context->type))
		return true;
	struct perf_event_attr attributes = {
	        .type = context->counter_type, .config = context->counter, .exclude_kernel = 1};
	const long descriptor = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
	return descriptor >= 0 && close((int)descriptor) == 0;
}

static bool refuse_with_choices(const char *name, const char *cause, GError **error)
{
	g_autoptr(GString) choices = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (works(&known[i]))
			g_string_append_printf(choices, "%s%s", i ? ", " : "", known[i].name);
	return fail(error, "--context %s: %s. These work here: %s", name, cause, choices->str);
}

static bool find(const char *name, struct known *found)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (strcmp(name, known[i].name) == 0) {
			*found = known[i];
			return true;
		}
	if (!g_regex_match_simple("^" COUNTER_PREFIX "raw:r[[:xdigit:]]{1,16}:[\\w-]{1,64}\\z",
	                          name, G_REGEX_RAW, 0))
		return false;
	*found = (struct known){name, LTTNG_EVENT_CONTEXT_PERF_THREAD_COUNTER, PERF_TYPE_RAW,
	                        g_ascii_strtoull(name + strlen(COUNTER_PREFIX "raw:r"), NULL, 16)};
	return true;
}

/* LTTng refuses to add a context twice. add() stores a name in every context, for this test. */
static bool holds(const GArray *contexts, const char *name)
{
	for (unsigned i = 0; i < contexts->len; i++)
		if (strcmp(g_array_index(contexts, struct lttng_event_context, i)
		                   .u.perf_counter.name,
		           name) == 0)
			return true;
	return false;
}

static bool add(GArray *contexts, const char *name, GError **error)
{
	struct known found;
	if (!find(name, &found))
		return refuse_with_choices(name, "LTTng has no such context in user space", error);
	if (!works(&found))
		return refuse_with_choices(name,
		                           errno == EACCES || errno == EPERM
		                                   ? "this user may not read counters; see "
		                                     "kernel.perf_event_paranoid"
		                                   : "this machine lacks that counter",
		                           error);
	struct lttng_event_context context = {
	        .ctx = found.type, .u.perf_counter = {found.counter_type, found.counter, "", ""}};
	g_strlcpy(context.u.perf_counter.name, name, sizeof context.u.perf_counter.name);
	g_strdelimit(context.u.perf_counter.name, ":-", '_');
	if (!holds(contexts, context.u.perf_counter.name))
		g_array_append_val(contexts, context);
	return true;
}

GArray *contexts_read(char *const *names, GError **error)
{
	g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(struct lttng_event_context));
	for (; names && *names; names++)
		if (!add(contexts, *names, error))
			return NULL;
	return g_steal_pointer(&contexts);
}

bool contexts_need_plain_calls(const struct session_settings *settings)
{
	for (unsigned i = 0; i < settings->contexts->len; i++)
		if (is_counter(
		            g_array_index(settings->contexts, struct lttng_event_context, i).ctx))
			return true;
	return settings->plain;
}

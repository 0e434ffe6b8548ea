#include "gauge.h"

#include "reachable.h"
#include "recorder/outside/running.h"
#include "recorder/proc.h"
#include "runtime_memory.h"

#include <time.h>

#define MS INT64_C(1000000)

/* Divisions get 1/300 of the time and readings 1/400, which leaves a margin below 1% in all. */
enum { TIME_PER_DIVISION = 300, TIME_PER_READING = 400 };
enum { SHORTEST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 100 };
/* A short run needs its samples at once, so the budget starts with this much, and holds no more. */
static const int64_t full_credit = 15 * MS;
/* The last sample of a process may overdraw the budget this far. */
static const int64_t deepest_debt = 50 * MS;

enum { NOTABLE_PART = 50, LEAST_NOTABLE = 256 * 1024, LEAST_IDLE_HEAP = 16 << 20 };
static const int64_t small_change_ns = 1000 * MS, unchanged_ns = 5000 * MS,
                     first_idle_ns = 750 * MS, first_search_ns = 20 * MS;

struct memory_gauge {
	pid_t pid, thread;
	bool is_late;
	int64_t began;
	struct proc_memory latest, divided; /* the totals now, and at the last division */
	int64_t latest_at, divided_at;
	uint64_t high_water, peak, earlier_peak; /* the last two are for the next sample */
	struct memory_sample sample; /* the last one, whose time is 0 before the first */
	struct memory_sample parts;  /* from the last division */
	GArray *heap, *searched;     /* from the last division; each may be null */
	/* When the totals last changed notably, and the process's processor time then. */
	int64_t calm_since, busy_ns, search_after;
	uint64_t calm_total;
};

static int64_t now_ns(void)
{
	return g_get_monotonic_time() * 1000;
}

static int64_t credit_of(struct memory_budget *budget)
{
	const int64_t now = now_ns(), earned = (now - budget->updated_ns) / TIME_PER_DIVISION;
	budget->credit_ns =
	        budget->updated_ns ? MIN(budget->credit_ns + earned, full_credit) : full_credit;
	budget->updated_ns = now;
	return budget->credit_ns;
}

int memory_budget_pause(struct memory_budget *budget)
{
	const int64_t used = proc_own_thread_ns(),
	              readings =
	                      budget->thread_ns ? used - budget->thread_ns - budget->spent_ns : 0;
	budget->pause_ms = budget->has_seen_change ? SHORTEST_PAUSE_MS
	                                           : CLAMP(budget->pause_ms + budget->pause_ms / 4,
	                                                   SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
	budget->thread_ns = used;
	budget->spent_ns = budget->has_seen_change = 0;
	/* While there is credit, it pays for the readings that come too soon. */
	const int64_t excess = readings - budget->pause_ms * MS / TIME_PER_READING;
	if (excess > 0 && credit_of(budget) - excess < full_credit / 2)
		return (int)(readings * TIME_PER_READING / MS);
	budget->credit_ns -= MAX(excess, 0);
	return (int)budget->pause_ms;
}

struct memory_gauge *memory_gauge_new(pid_t pid, bool is_late)
{
	const struct memory_gauge gauge = {pid, pid, is_late, .began = now_ns()};
	return g_memdup2(&gauge, sizeof gauge);
}

void memory_gauge_free(struct memory_gauge *gauge)
{
	if (!gauge)
		return;
	g_clear_pointer(&gauge->heap, g_array_unref);
	g_clear_pointer(&gauge->searched, g_array_unref);
	g_free(gauge);
}

static bool differs_notably(uint64_t total, uint64_t earlier)
{
	return MAX(total, earlier) - MIN(total, earlier) >=
	       MAX(earlier / NOTABLE_PART, LEAST_NOTABLE);
}

static int64_t processor_time_of(pid_t pid)
{
	clockid_t clock;
	struct timespec time;
	return clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0
	               ? time.tv_sec * 1000 * MS + time.tv_nsec
	               : 0;
}

static void begin_calm(struct memory_gauge *gauge)
{
	gauge->calm_since = gauge->latest_at;
	gauge->calm_total = gauge->latest.total;
	gauge->busy_ns = processor_time_of(gauge->pid);
	gauge->search_after = first_idle_ns;
}

/* Once the first thread has ended, only the other threads show the process's memory. */
static bool read_totals(struct memory_gauge *gauge)
{
	struct proc_memory totals = proc_memory(gauge->thread);
	if (!totals.total && (gauge->thread = running_living_thread(gauge->pid)))
		totals = proc_memory(gauge->thread);
	if (!totals.total)
		return false;
	if (gauge->is_late && !gauge->latest_at)
		gauge->earlier_peak = gauge->high_water = totals.high_water;
	gauge->peak = MAX(gauge->peak,
	                  totals.high_water > gauge->high_water ? totals.high_water : totals.total);
	gauge->high_water = totals.high_water;
	gauge->latest = totals;
	gauge->latest_at = now_ns();
	return true;
}

static struct memory_sample undivided(struct proc_memory totals)
{
	return (struct memory_sample){.bytes[MEMORY_FILES] = totals.files,
	                              .bytes[MEMORY_OTHER] = totals.total - totals.files,
	                              .flags = MEMORY_UNDIVIDED};
}

/* The kernel's total has pages that the division skips. They count if they were there throughout.
 */
static void add_uncounted(struct memory_sample *sample, uint64_t before, uint64_t after)
{
	const uint64_t counted = memory_sample_total(sample);
	sample->bytes[MEMORY_OTHER] += MAX(MIN(before, after), counted) - counted;
}

/*
 * Returns how much processor time a search for the reachable objects may take now, or 0. Each try
 * waits four times as long as the one before, and may take that much longer.
 */
static int64_t time_for_search(struct memory_gauge *gauge)
{
	enum { IDLE_PART = 5, GROWTH = 4 };
	const int64_t calm = gauge->latest_at - gauge->calm_since;
	if (gauge->parts.bytes[MEMORY_HEAP] < LEAST_IDLE_HEAP || calm < gauge->search_after)
		return 0;
	if (processor_time_of(gauge->pid) - gauge->busy_ns > calm / IDLE_PART) {
		begin_calm(gauge);
		return 0;
	}
	gauge->search_after *= GROWTH;
	return CLAMP(calm / TIME_PER_DIVISION / 2, first_search_ns, 50 * first_search_ns);
}

/* The result is of no use if the process has run meanwhile, as it may have moved a pointer. */
static uint64_t search(const struct memory_gauge *gauge, const struct division *division,
                       struct range libgc_arrays, int64_t most_ns)
{
	const int64_t before = processor_time_of(gauge->pid);
	const uint64_t bytes = reachable_bytes(division, libgc_arrays,
	                                       gauge->parts.bytes[MEMORY_HEAP] / 2, most_ns);
	return processor_time_of(gauge->pid) == before ? bytes : 0;
}

static bool divide_image(struct memory_gauge *gauge, struct image *image, int64_t search_ns)
{
	g_autoptr(GArray) modules = modules_find(image);
	const struct range libgc_arrays = runtime_memory_libgc_arrays(image, modules);
	GArray *heap = runtime_memory_heap(image, libgc_arrays);
	if (heap) {
		g_clear_pointer(&gauge->heap, g_array_unref);
		gauge->heap = heap;
	}
	struct division division = {image, modules, gauge->heap, .searched = gauge->searched};
	struct memory_sample parts = {.descriptors = proc_descriptors(gauge->thread)};
	const bool is_made = division_make(&division, &parts);
	if (is_made) {
		gauge->parts = parts;
		if (search_ns && heap)
			gauge->parts.reachable = search(gauge, &division, libgc_arrays, search_ns);
		g_clear_pointer(&gauge->searched, g_array_unref);
		gauge->searched = g_steal_pointer(&division.pages[MEMORY_OTHER]);
	}
	division_clear(&division);
	return is_made;
}

/* A process that may not be read gets samples without parts. Returns false if it is gone. */
static bool divide(struct memory_gauge *gauge, struct memory_budget *budget, int64_t search_ns)
{
	const int64_t began = proc_own_thread_ns();
	const uint64_t before = gauge->latest.total;
	struct image *image = running_open(gauge->pid, NULL);
	const bool is_made = image && divide_image(gauge, image, search_ns),
	           is_there = read_totals(gauge);
	image_free(image);
	if (is_made)
		add_uncounted(&gauge->parts, before, gauge->latest.total);
	else
		gauge->parts = undivided(gauge->latest);
	gauge->divided = gauge->latest;
	gauge->divided.total = is_made ? memory_sample_total(&gauge->parts) : gauge->latest.total;
	gauge->divided_at = gauge->latest_at;
	const int64_t cost = proc_own_thread_ns() - began;
	budget->credit_ns -= cost;
	budget->spent_ns += cost;
	budget->largest = MAX(budget->largest, before);
	return is_made || is_there;
}

static struct memory_sample sample_of(const struct memory_gauge *gauge, struct memory_sample parts)
{
	parts.time = (uint64_t)gauge->latest_at;
	parts.peak = MAX(gauge->peak, memory_sample_total(&parts));
	parts.earlier_peak = gauge->earlier_peak > parts.peak ? gauge->earlier_peak : 0;
	return parts;
}

static bool give(struct memory_gauge *gauge, struct memory_sample parts,
                 struct memory_sample *sample)
{
	*sample = gauge->sample = sample_of(gauge, parts);
	gauge->peak = gauge->parts.reachable = 0;
	return true;
}

static bool is_unchanged(const struct memory_gauge *gauge)
{
	return gauge->divided_at && gauge->latest.total == gauge->divided.total &&
	       gauge->latest.files == gauge->divided.files;
}

/* The samples of a process that keeps changing are spread over its age, to spare the credit. */
static bool is_division_due(const struct memory_gauge *gauge)
{
	enum { PARTS_OF_AGE = 12 };
	const int64_t since = gauge->latest_at - gauge->divided_at;
	if (differs_notably(MAX(gauge->latest.total, gauge->peak), gauge->divided.total) ||
	    differs_notably(gauge->latest.total, gauge->divided.total))
		return since >=
		       MIN((gauge->latest_at - gauge->began) / PARTS_OF_AGE, LONGEST_PAUSE_MS * MS);
	return !is_unchanged(gauge) && since >= small_change_ns;
}

bool memory_gauge_read(struct memory_gauge *gauge, struct memory_budget *budget,
                       struct memory_sample *sample)
{
	if (!read_totals(gauge))
		return false;
	if (differs_notably(gauge->latest.total, gauge->calm_total)) {
		budget->has_seen_change = true;
		begin_calm(gauge);
	}
	const bool has_credit = credit_of(budget) > 0;
	const int64_t search_ns = has_credit ? time_for_search(gauge) : 0;
	if (has_credit && (search_ns || is_division_due(gauge)))
		return divide(gauge, budget, search_ns) && give(gauge, gauge->parts, sample);
	if (gauge->latest_at - MAX((int64_t)gauge->sample.time, gauge->began) < unchanged_ns)
		return false;
	return give(gauge, is_unchanged(gauge) ? gauge->parts : undivided(gauge->latest), sample);
}

/*
 * The report is about the largest process, so that one gets its parts whatever the budget says. A
 * process that ends before its first sample must leave some credit to those that last.
 */
bool memory_gauge_read_last(struct memory_gauge *gauge, struct memory_budget *budget,
                            struct memory_sample *sample)
{
	enum { PART_MORE = 10 };
	if (!read_totals(gauge))
		return false;
	const bool divides =
	        !is_unchanged(gauge) &&
	        (credit_of(budget) > (gauge->sample.time ? -deepest_debt : full_credit / 2) ||
	         gauge->latest.total > budget->largest + budget->largest / PART_MORE);
	if (divides && !divide(gauge, budget, 0))
		return false;
	give(gauge, divides || is_unchanged(gauge) ? gauge->parts : undivided(gauge->latest),
	     sample);
	sample->descriptors = proc_descriptors(gauge->thread);
	sample->flags |= MEMORY_IS_LAST;
	return true;
}

bool memory_gauge_rest(const struct memory_gauge *gauge, struct memory_sample *sample)
{
	*sample = sample_of(gauge, is_unchanged(gauge) ? gauge->parts : undivided(gauge->latest));
	return gauge->latest_at > (int64_t)gauge->sample.time;
}

bool memory_sample_once(const struct image *image, const GArray *modules, GArray *heap,
                        struct memory_sample *sample)
{
	struct division division = {image, modules, .heap = heap};
	const pid_t thread = image->is_core ? 0 : running_thread(image);
	const struct proc_memory before = thread ? proc_memory(thread) : (struct proc_memory){0};
	*sample = (struct memory_sample){(uint64_t)now_ns(),
	                                 .descriptors = thread ? proc_descriptors(thread) : 0};
	const bool is_made = division_make(&division, sample);
	division_clear(&division);
	if (thread)
		add_uncounted(sample, before.total, proc_memory(thread).total);
	sample->peak = memory_sample_total(sample);
	sample->earlier_peak = before.high_water > sample->peak ? before.high_water : 0;
	sample->flags |= MEMORY_IS_LAST;
	return is_made;
}

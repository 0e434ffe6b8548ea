#include "growth.h"

#include "libgc/libgc.h"

enum { LEAST_STEP = 256 * 1024 }; /* the fewest bytes allocated between two measurements */

static _Atomic uint64_t largest;                 /* the marked bytes of the largest snapshot */
static _Atomic uint64_t marked;                  /* the marked bytes at the last measurement */
static _Atomic uint64_t measured_at;             /* GC_get_total_bytes() at that measurement */
static _Atomic uint64_t measure_at = LEAST_STEP; /* the total at which to measure again */
/* the share of new bytes that survived, between the last two measurements */
static double survival;

bool growth_may_be_due(void)
{
	return marked + (libgc.GC_get_total_bytes() - measured_at) > largest + largest / 5;
}

static void add_size(__attribute__((unused)) void *object, size_t size, void *sum)
{
	*(uint64_t *)sum += size;
}

/*
 * Plans to measure when the live heap, growing at its recent rate, would exceed the largest
 * snapshot by a quarter. In case the rate rises, the measurement comes at the latest when the total
 * of allocated bytes has grown by a quarter, or by enough to reach that limit if that is more.
 */
static void plan_measurement(void)
{
	const uint64_t limit = largest + largest / 4, room = limit > marked ? limit - marked : 0;
	const double by_pace = survival > 0 ? (double)room / survival : (double)UINT64_MAX;
	const uint64_t by_work = measured_at / 4 > room ? measured_at / 4 : room,
	               step = by_pace < (double)by_work ? (uint64_t)by_pace : by_work;
	measure_at = measured_at + (step > LEAST_STEP ? step : LEAST_STEP);
}

uint64_t growth_count_marked(void)
{
	uint64_t sum = 0;
	libgc.GC_enumerate_reachable_objects_inner(add_size, &sum);
	return sum;
}

bool growth_note_measurement(uint64_t now)
{
	const uint64_t total = libgc.GC_get_total_bytes();
	if (total > measured_at)
		survival =
		        now > marked ? (double)(now - marked) / (double)(total - measured_at) : 0;
	marked = now;
	measured_at = total;
	plan_measurement();
	return now > largest + largest / 5;
}

void growth_note_snapshot(uint64_t bytes)
{
	largest = bytes;
	plan_measurement();
}

bool growth_wants_measurement(void)
{
	return libgc.GC_get_total_bytes() >= PEEK(measure_at);
}

bool growth_is_overdue(void)
{
	const uint64_t planned = PEEK(measure_at), total = libgc.GC_get_total_bytes();
	return total > planned && total - planned > planned / 8 + LEAST_STEP;
}

bool growth_claim_measurement(void)
{
	uint64_t planned = measure_at;
	const uint64_t total = libgc.GC_get_total_bytes();
	return total >= planned && atomic_compare_exchange_strong(&measure_at, &planned,
	                                                          total + total / 4 + LEAST_STEP);
}

#include "unloads.h"

#include "base/dynamic.h"
#include "base/lock.h"
#include "base/process.h"
#include "callers.h"
#include "trace/modules.h"
#include "unwinder.h"

/* How many modules the loader had removed when the addresses were last forgotten. */
static _Atomic uint64_t removed_before;
/*
 * Whether a thread is in dlclose. Unlike the count of such threads, this flag survives a fork, so a
 * child knows if it was forked during an unload.
 */
static _Atomic bool is_under_way;

void unloads_begin(void)
{
	wiped_on_fork.unloads++;
	if (!process_is_claimed())
		return;
	HOLD(LOCK_RECORDS);
	is_under_way = true;
	site_empty_cache();
}

static void forget_addresses(void)
{
	site_forget_places();
	unwind_forget_all();
	callers_forget_all();
	modules_forget_all();
}

/*
 * A child does not ask the loader, because a thread of its parent may have held the loader's lock.
 */
static void catch_up_after_fork(void)
{
	HOLD(LOCK_RECORDS);
	if (is_under_way && !site_is_unsettled()) {
		forget_addresses();
		is_under_way = false;
	}
}

/*
 * The loader is asked before the records lock is taken, since the program may allocate while it
 * holds the loader's lock.
 */
static void catch_up_with_loader(void)
{
	const uint64_t removed = dynamic_loads().removed;
	if (removed == removed_before)
		return;
	HOLD(LOCK_RECORDS);
	if (removed != removed_before)
		forget_addresses();
	removed_before = removed;
}

void unloads_catch_up(void)
{
	if (site_is_unsettled())
		catch_up_with_loader();
	else if (is_under_way)
		catch_up_after_fork();
}

/* If a destructor has forked, the child comes here with a count of 0. */
static void count_down(void)
{
	if (site_is_unsettled())
		wiped_on_fork.unloads--;
}

void unloads_end(void)
{
	if (!process_is_claimed()) {
		count_down();
		return;
	}
	catch_up_with_loader();
	HOLD(LOCK_RECORDS);
	count_down();
	is_under_way = site_is_unsettled();
}

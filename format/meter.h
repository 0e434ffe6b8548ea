/*
 * Counters that `gclife record` shares with all of its processes, past LTTng.
 *
 * They count their objects there, so the loss is known even if LTTng's daemons die or a process
 * cannot reach them. And they learn how much they may write: a consumer daemon that meets a full
 * disk drops the stream for good, and can hang. All of this is safe in a signal handler.
 */
#ifndef GCLIFE_METER_H
#define GCLIFE_METER_H

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Kept free for the ends of processes, LTTng's metadata and the seal. */
enum { METER_RESERVE = 512 * 1024 };

struct meter {
	/* From the processes. */
	_Atomic uint64_t born, gone;
	_Atomic int64_t spent; /* bytes */
	_Atomic bool is_full;  /* for good, since a trace with holes would be of little use */

	/* From the recorder. */
	_Atomic int64_t allowance;   /* what `spent` may come to */
	_Atomic uint64_t kept_until; /* by CLOCK_MONOTONIC, should the recorder be killed */
};

/* The first and last events of a process may draw on the reserve. */
static inline bool meter_spend(struct meter *meter, int64_t bytes, bool may_use_reserve)
{
	if (may_use_reserve ? meter->spent + bytes > meter->allowance + METER_RESERVE / 2
	                    : meter->is_full || meter->spent + bytes > meter->allowance) {
		if (!meter->is_full)
			meter->is_full = true;
		return false;
	}
	meter->spent += bytes;
	return true;
}

#endif

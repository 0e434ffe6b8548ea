#include "gauge.h"

#include "model.h"

static double left_by(const struct gauge *gauge, unsigned collection)
{
	return gauge->epoch == collection ? gauge->left : gauge->bytes;
}

double gauge_left(const struct gauge *gauge, const struct process *process)
{
	return left_by(gauge, process->collections->len);
}

double gauge_at_fullest(const struct gauge *gauge, const struct process *process)
{
	const unsigned fullest = process->trend.fullest;
	return gauge->epoch > fullest ? gauge->at_fullest : left_by(gauge, fullest);
}

double gauge_most_left(const struct gauge *gauge, const struct process *process)
{
	const bool sat_through_one = gauge->epoch < process->trend.settled;
	return MAX(MAX(gauge->most_left, gauge->left), sat_through_one ? gauge->bytes : 0);
}

static void catch_up(struct gauge *gauge, const struct process *process)
{
	const unsigned now = process->collections->len;
	if (gauge->epoch == now)
		return;
	gauge->at_fullest = gauge_at_fullest(gauge, process);
	gauge->most_left = gauge_most_left(gauge, process);
	gauge->left = gauge->bytes;
	gauge->epoch = now;
}

void gauge_change(struct gauge *gauge, const struct process *process, double bytes)
{
	catch_up(gauge, process);
	gauge->bytes += bytes;
}

void gauge_died(struct gauge *gauge, const struct process *process, double bytes)
{
	gauge_change(gauge, process, -bytes);
	gauge->left -= bytes;
}

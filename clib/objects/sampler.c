#include "sampler.h"

#include "base/settings.h"

#include <math.h>
#include <unistd.h>

THREAD_LOCAL int64_t sampler_bytes_left;
static THREAD_LOCAL uint64_t random_state;

int64_t sampler_draw_gap(void)
{
	if (!random_state)
		random_state = hash_mix(clock_now(), (uint64_t)gettid() << 32);
	random_state += 0x9e3779b97f4a7c15;
	uint64_t bits = hash_mix(hash_mix(random_state >> 29, random_state), random_state << 7);
	double uniform = (double)((bits >> 11) + 1) / 0x1p53;
	return (int64_t)(-log(uniform) * (double)settings.sample) + 1;
}

bool sampler_takes(size_t size)
{
	if (!sampler_bytes_left)
		sampler_bytes_left = sampler_draw_gap();
	if (sampler_passes_over(size))
		return false;
	sampler_bytes_left = sampler_draw_gap();
	return true;
}

void sampler_forked(void)
{
	random_state = 0;
	sampler_bytes_left = 0;
}

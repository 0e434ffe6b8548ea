#include "sampler.h"

#include <math.h>
#include <unistd.h>

static int64_t draw_gap(void)
{
	self.random += 0x9e3779b97f4a7c15;
	uint64_t bits = hash_mix(hash_mix(self.random >> 29, self.random), self.random << 7);
	double uniform = (double)((bits >> 11) + 1) / 0x1p53;
	return (int64_t)(-log(uniform) * (double)settings.sample) + 1;
}

bool sampler_takes(size_t size)
{
	if (!self.random) {
		self.random = hash_mix(clock_now(), (uint64_t)gettid() << 32);
		self.until_sample = draw_gap();
	}
	if (sampler_passes_over(size))
		return false;
	self.until_sample = draw_gap();
	return true;
}

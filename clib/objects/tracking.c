#include "tracking.h"

static _Atomic unsigned tracked;
static _Atomic uint64_t lost;
static _Atomic uint32_t causes;

unsigned tracking_kinds(void)
{
	return PEEK(tracked);
}

void tracking_set_kinds(unsigned kinds)
{
	tracked = kinds;
}

void tracking_lose(uint64_t count, uint32_t cause)
{
	causes |= cause;
	lost += count;
}

uint32_t tracking_causes_of_loss(void)
{
	return causes;
}

uint64_t tracking_lost(void)
{
	return lost;
}

void tracking_forget_losses(void)
{
	causes = 0;
	lost = 0;
}

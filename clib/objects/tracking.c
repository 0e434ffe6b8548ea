#include "tracking.h"

static _Atomic unsigned tracked;
static _Atomic uint64_t lost;

unsigned tracking_kinds(void)
{
	return PEEK(tracked);
}

void tracking_set_kinds(unsigned kinds)
{
	tracked = kinds;
}

void tracking_lose(uint64_t count)
{
	lost += count;
}

uint64_t tracking_lost(void)
{
	return lost;
}

void tracking_forget_losses(void)
{
	lost = 0;
}

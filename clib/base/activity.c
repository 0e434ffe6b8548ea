#include "activity.h"

THREAD_LOCAL struct thread_activity thread_activity;

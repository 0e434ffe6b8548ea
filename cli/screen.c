#include "screen.h"

#include "messages.h"
#include "recorder/child.h"
#include "text/text.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

/* ENTER switches to the alternate screen, hides the cursor, and turns line wrapping off. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

enum { USUAL_LINES = 24 };

static bool is_terminal, has_keys;
static struct termios original;
static int stops = -1, suspensions = -1;
static sigset_t suspension;

static void take_terminal(void)
{
	has_keys = tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &original) == 0;
	struct termios direct = original;
	direct.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &direct);
	(void)fputs(ENTER, stdout);
}

static void restore_terminal(void)
{
	(void)fputs(LEAVE, stdout);
	(void)fflush(stdout);
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

void screen_open(void)
{
	stops = child_watch_signals();
	is_terminal = isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	if (!is_terminal)
		return;
	sigemptyset(&suspension);
	sigaddset(&suspension, SIGTSTP);
	sigprocmask(SIG_BLOCK, &suspension, NULL);
	suspensions = signalfd(-1, &suspension, SFD_CLOEXEC);
	take_terminal();
}

void screen_close(void)
{
	close(stops);
	if (!is_terminal)
		return;
	restore_terminal();
	close(suspensions);
	sigprocmask(SIG_UNBLOCK, &suspension, NULL);
}

unsigned screen_lines(void)
{
	struct winsize size;
	fit_text_to(STDOUT_FILENO);
	if (!is_terminal)
		return UINT_MAX;
	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row
	                                                                   : USUAL_LINES;
}

bool screen_show(const char *text)
{
	g_autoptr(GString) frame = g_string_new(text);
	text_fit(frame);
	if (is_terminal) {
		g_string_truncate(frame, frame->len - 1); /* a last newline might scroll */
		g_string_replace(frame, "\n", "\n\033[K", 0);
		g_string_prepend(frame, "\033[H\033[K");
	}
	g_string_append(frame, is_terminal ? "\033[J" : "\n");
	return fputs(frame->str, stdout) != EOF && fflush(stdout) == 0;
}

/* SIGTSTP is pending, so the process stops as soon as the signal is unblocked. */
static void suspend(void)
{
	restore_terminal();
	sigprocmask(SIG_UNBLOCK, &suspension, NULL);
	sigprocmask(SIG_BLOCK, &suspension, NULL);
	take_terminal();
}

bool screen_wait(int milliseconds, int descriptor)
{
	struct pollfd waits[] = {{stops, POLLIN, 0},
	                         {has_keys ? STDIN_FILENO : -1, POLLIN, 0},
	                         {suspensions, POLLIN, 0},
	                         {descriptor, POLLIN, 0}};
	char key = 0;
	poll(waits, G_N_ELEMENTS(waits), milliseconds);
	if (waits[2].revents)
		suspend();
	return !waits[0].revents &&
	       (!waits[1].revents || (read(STDIN_FILENO, &key, 1) == 1 && key != 'q'));
}

#include "precision.h"

#include "../common/times.h"

/* Those of FAT, of old Unix, of exFAT, of Java, of utimes and of Windows. */
static const int64_t usual_steps[] = {
	PRECISION_COARSEST, NANOSECONDS, 10000000, 1000000, 1000, 100, 1};

static int64_t finer(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

int64_t precision_needed(nfsc_time time)
{
	const int64_t *step = usual_steps;

	while (time_compare(time_round_down(time, *step), time) != 0)
		step++;
	return *step;
}

static int64_t needed_by(const nfsc_attrs *attrs)
{
	int64_t step = finer(precision_needed(attrs->mtime), precision_needed(attrs->ctime));

	/* Two times are even by chance too often. */
	return step == PRECISION_COARSEST && attrs->atime.seconds % 2 ? NANOSECONDS : step;
}

int precision_learn(struct precision *precision, const struct tree_item *top, nfsc_error *error)
{
	precision->seen = needed_by(&top->attrs);
	precision->claimed = top->tree->time_step(place_of(top->tree, top->node), error);
	return precision->claimed < 0 ? (int)precision->claimed : 0;
}

void precision_note(struct precision *precision, const nfsc_attrs *attrs)
{
	precision->seen = finer(precision->seen, needed_by(attrs));
}

int64_t precision_of(const struct precision *precision, const nfsc_attrs *attrs)
{
	int64_t seen = finer(precision->seen, needed_by(attrs));

	/* FAT keeps a finer ctime than mtime. */
	if (precision->claimed != NANOSECONDS && precision->claimed > seen &&
	    time_compare(time_round_down(attrs->mtime, precision->claimed), attrs->mtime) == 0)
		return precision->claimed;
	return seen;
}

/* Windows rounds up to FAT's two seconds. */
bool precision_rounds(nfsc_time coarse, nfsc_time fine, int64_t step)
{
	nfsc_time up = {.seconds = time_round_down(fine, PRECISION_COARSEST).seconds + 2};

	if (time_compare(time_round_down(fine, step), coarse) == 0 ||
	    (step == PRECISION_COARSEST &&
	     up.seconds - fine.seconds + (fine.nanoseconds == 0) < 3 &&
	     time_compare(up, coarse) == 0))
		return true;
	for (size_t i = 0; i < sizeof usual_steps / sizeof *usual_steps; i++)
		if (usual_steps[i] < step &&
		    time_compare(time_round_down(fine, usual_steps[i]), coarse) == 0)
			return true;
	return false;
}

bool precision_times_match(nfsc_time a, int64_t a_step, nfsc_time b, int64_t b_step)
{
	return precision_rounds(a, b, a_step) || precision_rounds(b, a, b_step);
}

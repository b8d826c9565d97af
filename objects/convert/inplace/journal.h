#ifndef OBJECTS_CONVERT_INPLACE_JOURNAL_H
#define OBJECTS_CONVERT_INPLACE_JOURNAL_H

/* A list of renames that can be carried out again from the start, however far it had got. */

#include "objects/repo/hashed_files.h"

#define INCOMING_DIR WORK_DIR "/new"
#define OUTGOING_DIR WORK_DIR "/old"
#define CONFIGS_DIR WORK_DIR "/configs"

enum journal_kind {
	JOURNAL_NONE,
	JOURNAL_CONVERT = 'c',
	JOURNAL_UNDO = 'u',
};

enum journal_step {
	STEP_OUT = 'o',	 /* is done once its target exists, since its source is filled again */
	STEP_IN = 'i',	 /* is done once its source is gone; it may replace a file */
	STEP_SYNC = 's', /* all before it reaches the disk before anything after it */
};

void journal_begin(struct buffer *journal, enum journal_kind kind);
/* The paths are relative to the directory in which it will be replayed; empty for STEP_SYNC. */
void journal_add(struct buffer *journal, enum journal_step step, const char *from, const char *to);

/* Reads the journal of the repository in @dir; JOURNAL_NONE if it has none. */
MUST_CHECK int journal_read(struct buffer *out, enum journal_kind *kind, const char *dir,
			    struct vcs_error *err);
/* Checks all of @journal, and then takes the steps that are still to do. */
MUST_CHECK int journal_replay(struct span journal, const char *dir, struct vcs_error *err);
/*
 * Takes back the steps that are done, last first, so that a replay can still follow a kill.
 * VCS_ECONFLICT once a repository has its new config, since git may have worked in it.
 */
MUST_CHECK int journal_roll_back(struct span journal, const char *dir, struct vcs_error *err);

#endif

#ifndef CLI_SUPPORT_INPUT_H
#define CLI_SUPPORT_INPUT_H

#include "lib/error.h"

/* @line has lost its LF or CRLF, and may be changed. */
typedef int line_visitor(void *context, char *line, struct vcs_error *err);

/* Visits each line of stdin as soon as it arrives, so that another program can converse. */
MUST_CHECK int input_each_line(line_visitor *visit, void *context, struct vcs_error *err);

#endif

/* nfstool's commands. argv[0] is the command's name. Each returns the exit status. */
#ifndef CLI_NFSTOOL_COMMANDS_H
#define CLI_NFSTOOL_COMMANDS_H

int command_chmod(int argc, char **argv);
int command_chown(int argc, char **argv);
int command_df(int argc, char **argv);
int command_diagnose(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_du(int argc, char **argv);
int command_ln(int argc, char **argv);
int command_mkdir(int argc, char **argv);
int command_mv(int argc, char **argv);
int command_rm(int argc, char **argv);
int command_rmdir(int argc, char **argv);
int command_stat(int argc, char **argv);
int command_sum(int argc, char **argv);
int command_touch(int argc, char **argv);

#endif

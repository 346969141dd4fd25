/* nfstool's commands. argv[0] is the command's name. Each tells report.h what fails. */
#ifndef CLI_NFSTOOL_COMMANDS_H
#define CLI_NFSTOOL_COMMANDS_H

void command_chmod(int argc, char **argv);
void command_chown(int argc, char **argv);
void command_df(int argc, char **argv);
void command_diagnose(int argc, char **argv);
void command_diff(int argc, char **argv);
void command_du(int argc, char **argv);
void command_getfacl(int argc, char **argv);
void command_getfattr(int argc, char **argv);
void command_ln(int argc, char **argv);
void command_lock(int argc, char **argv);
void command_mkdir(int argc, char **argv);
void command_mv(int argc, char **argv);
void command_report(int argc, char **argv);
void command_rm(int argc, char **argv);
void command_rmdir(int argc, char **argv);
void command_setfacl(int argc, char **argv);
void command_setfattr(int argc, char **argv);
void command_stat(int argc, char **argv);
void command_sum(int argc, char **argv);
void command_touch(int argc, char **argv);

#endif

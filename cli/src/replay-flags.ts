import { type Command, Option } from 'commander';

export interface ReplayFlags {
  replay?: string;
  shift?: boolean;
  loop?: boolean;
}

/** For `simulate` and `demo`. `conflicts` names the command's own flags that make no sense in a replay. */
export function addReplayFlags(command: Command, conflicts: string[]): void {
  command
    .addOption(
      new Option('--replay <dir>', "play a folder's saved boards, one for each poll").conflicts(conflicts),
    )
    .option('--shift', 'move their times to the present, and play them at their recorded pace')
    .option('--loop', 'start again after the last one, with time still moving forward')
    .hook('preAction', () => {
      const { replay, shift, loop } = command.opts<ReplayFlags>();
      if (replay !== undefined || !(shift || loop)) return;
      command.error(`error: option '--${shift ? 'shift' : 'loop'}' needs --replay <dir>`);
    });
}

import type { DataFolder } from '../log/index.ts';

type Keeper = Pick<DataFolder, 'keepFile'>;

const madeFiles = new Map<string, Promise<string>>();

/** Making certificates is half of a start, so the temporary folders of one process all get the same ones. */
export function sharingCertificates(folder: Keeper): Keeper {
  return {
    keepFile: (name, make) =>
      folder.keepFile(name, () => {
        const made = madeFiles.get(name) ?? make();
        madeFiles.set(name, made);
        made.catch(() => madeFiles.delete(name));
        return made;
      }),
  };
}

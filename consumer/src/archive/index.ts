export { type ArchiveOptions, archive } from './archive.ts';

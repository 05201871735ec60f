import { NativeSelect } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { t } from "../i18n/index.ts";

/** What spreadsheets save text in, from Western Europe eastwards. */
const ENCODINGS = [
  "UTF-8",
  "Windows-1252",
  "Macintosh",
  "Windows-1250",
  "Windows-1257",
  "Windows-1253",
  "Windows-1254",
  "Windows-1251",
  "Windows-1255",
  "Windows-1256",
  "Windows-874",
  "Windows-1258",
  "GBK",
  "Big5",
  "EUC-KR",
  "Shift_JIS",
  "UTF-16LE",
  "UTF-16BE",
];

const SEARCHED_BYTES = 2 ** 20;
const SAMPLE_BYTES = 36;

/** The bytes from the first word that is not plain ASCII, which is where encodings differ. */
async function sampleOf(file: File): Promise<Uint8Array> {
  const bytes = new Uint8Array(await file.slice(0, SEARCHED_BYTES).arrayBuffer());
  const first = Math.max(
    bytes.findIndex((byte) => byte > 0x7f),
    0,
  );
  const start = bytes.subarray(0, first).findLastIndex((byte) => byte < 0x41) + 1;
  return bytes.subarray(start, start + SAMPLE_BYTES);
}

interface Props {
  readonly file: File;
  readonly value: string;
  readonly disabled: boolean;
  onChange(encoding: string): void;
}

/** Each encoding shows what it makes of the file, so that people can pick the one that reads right. */
export function EncodingSelect({ file, value, disabled, onChange }: Props): ReactNode {
  const [sample, setSample] = useState<Uint8Array>();
  useEffect(() => void sampleOf(file).then(setSample, () => setSample(undefined)), [file]);
  const options = ENCODINGS.map((name, index) => {
    const [line] = new TextDecoder(name)
      .decode(sample, { stream: true })
      .replaceAll("\0", "�")
      .split(/[\r\n]/);
    return { value: index === 0 ? "" : name, label: line ? `${name}: ${line}` : name };
  });
  return (
    <NativeSelect
      label={t.transfer.encoding}
      description={t.transfer.encodingWhy}
      value={value}
      disabled={disabled}
      data={options}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

import { Box, Button, Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconFileTypePdf } from "@tabler/icons-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { request } from "../../client/transport.ts";
import type { DocumentOffer, SingleRecord } from "../../common/protocol/records.ts";
import { ROUTES } from "../../common/protocol/routes/index.ts";
import { messageOf } from "../common/messages.ts";
import { api } from "../data/api.ts";

const ICON = <IconFileTypePdf size={15} stroke={1.7} aria-hidden />;

/** Long enough for the browser to have read the file. */
const KEPT_MS = 60_000;

/** The server writes the name in one of these two forms, and it holds no quotation mark. */
function nameIn(disposition: string): string {
  const encoded = /filename\*=UTF-8''([^;]+)/.exec(disposition)?.[1];
  return encoded ? decodeURIComponent(encoded) : (/filename="?([^"]+)/.exec(disposition)?.[1] ?? "");
}

export async function save(response: Response): Promise<void> {
  const href = URL.createObjectURL(await response.blob());
  const download = nameIn(response.headers.get("content-disposition") ?? "");
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** The PDFs that a record offers: one as a button, and more as a menu. */
export function DocumentLinks({ entity, record }: { entity: string; record: SingleRecord }): ReactNode {
  const [isBusy, setBusy] = useState(false);
  const offers = record._view?.documents ?? [];

  /** A real link, which can be opened in a tab. A plain click fetches it, so that a refusal is told in the page. */
  function linkTo({ name }: DocumentOffer): { href: string; onClick(event: MouseEvent): void } {
    const params = { entity, id: record.id, screen: name };
    return {
      href: api.url("document", { params }),
      onClick(event) {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        if (isBusy) return;
        setBusy(true);
        request({}, ROUTES.document, { params })
          .then(save)
          .catch((error: unknown) =>
            notifications.show({ color: "red", message: messageOf(error), autoClose: false }),
          )
          .finally(() => setBusy(false));
      },
    };
  }

  const [first] = offers;
  const look = { variant: "default", leftSection: ICON, "aria-busy": isBusy } as const;
  if (!first) return null;
  if (offers.length === 1) {
    return (
      <Button {...look} component="a" {...linkTo(first)} aria-label={`${first.label} PDF`}>
        <Box component="span" visibleFrom="sm">
          {first.label}
        </Box>
        <Box component="span" hiddenFrom="sm">
          PDF
        </Box>
      </Button>
    );
  }
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button {...look}>PDF</Button>
      </Menu.Target>
      <Menu.Dropdown>
        {offers.map((offer) => (
          <Menu.Item key={offer.name} component="a" {...linkTo(offer)}>
            {offer.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

// A whole connector, for an imaginary helpdesk. docs/connectors.md explains each part.
import { defineConnector, z } from "loopback-hub";

const Ticket = z.object({ id: z.number(), subject: z.string(), text: z.string(), created_at: z.iso.datetime() });

export default defineConnector({
  name: "helpdesk",
  options: z.strictObject({ url: z.url(), token: z.string() }),

  async read({ http, options }, window, pageToken) {
    const { body } = await http(`${options.url}/tickets`, {
      headers: { authorization: `Bearer ${options.token}` },
      query: { from: new Date(window.from).toISOString(), to: new Date(window.to).toISOString(), cursor: pageToken },
    });
    return { records: body.tickets, next: body.next_cursor };
  },

  normalize(record, { options }) {
    const ticket = Ticket.parse(record); // A throw quarantines this ticket alone.
    return {
      ref: { key: String(ticket.id), url: `${options.url}/tickets/${ticket.id}` },
      report: { title: ticket.subject, body: ticket.text, reporter: "human", occurred_at: ticket.created_at },
    };
  },
});

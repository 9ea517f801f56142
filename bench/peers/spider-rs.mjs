import { Website } from '@spider-rs/spider-rs';

// It stays on the start URL's host unless told otherwise. It has no setting for connections, and writes no records.
await new Website(process.env.START_URL).build().crawl();
// Its threads would keep the process alive.
process.exit();

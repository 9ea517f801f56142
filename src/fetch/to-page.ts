import type { RequestSettings } from '../options/request-options.ts';
import { Page } from '../page/page.ts';
import type { Course } from './course.ts';
import type { Reply } from './hop.ts';

/** The page that `reply` is, where `course` ended in it. */
export function toPage(reply: Reply, course: Course, settings: RequestSettings): Page {
  return new Page({
    url: course.next.url,
    status: reply.status,
    headers: reply.headers,
    httpVersion: reply.httpVersion,
    contentType: reply.contentType,
    body: reply.body,
    bytes: reply.bytes,
    redirects: course.redirects,
    attempts: course.attempts,
    file: reply.file,
    timings: reply.timings,
    encoding: settings.encoding,
    defaultEncoding: settings.defaultEncoding,
  });
}

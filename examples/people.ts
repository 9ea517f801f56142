// A social graph: each profile once, however many lists it is on.
//   antcrawl crawl examples/people.ts -o people.jsonl
import { defineRecipe } from 'antcrawl';

interface Person {
  name: string;
  chamber: string;
}

interface Following {
  data: { token: string }[];
  paging: { isEnd: boolean; next: string };
}

export default defineRecipe<Person>()({
  start: { url: 'http://127.0.0.1:8321/people/ada', route: 'person', key: 'person:ada' },
  routes: {
    person({ page, emit, enqueue }) {
      emit({ name: page.$('h1').text(), chamber: page.$('.chamber').text() });
      enqueue({ url: `${page.url}/following?offset=0`, route: 'following' });
    },
    following({ page, enqueue }) {
      const { data, paging } = page.json<Following>();
      for (const { token } of data) {
        enqueue({ url: `/people/${token}`, route: 'person', key: `person:${token}`, priority: 1 });
      }
      if (!paging.isEnd) enqueue(paging.next);
    },
  },
});

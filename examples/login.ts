// Logs in through a form with a CSRF token, and then reads the members' pages. The crawl keeps the cookies.
//   antcrawl crawl examples/login.ts
import { defineRecipe } from 'antcrawl';

export default defineRecipe({
  start: 'http://127.0.0.1:8321/login',
  routes: {
    form({ page, enqueue }) {
      const csrf = page.$('input[name=csrf]').attr('value') ?? '';
      const password = process.env.DEMO_PASSWORD ?? 'sugar';
      enqueue({ url: '/login', form: { csrf, user: 'ada', password }, route: 'account' });
    },
    account({ page, follow }) {
      if (page.title !== 'Your orders') throw new Error(`The login led to "${page.title}"`);
      follow('a.order', { route: 'order' });
    },
    order({ page, emit }) {
      emit({ order: page.$('h1').text(), goods: page.$('.goods').text() });
    },
  },
});
